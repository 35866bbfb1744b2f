/* The kinds of number in the results, and how each is written. */
#ifndef OVERLOAD_QUANTITY_H
#define OVERLOAD_QUANTITY_H

#include "common/units.h"

enum quantity {
    COUNT,
    TIME, /* nanoseconds */
    BYTES,
    SHARE, /* 0 to 1 */
};

/* For a measurement: "1.20 s", "7850". NaN is "-", and an endless time is "not yet". */
struct label measured_label(enum quantity quantity, double value);

/* For a setting or the tick of an axis: "1.2 s", "8k". */
struct label round_label(enum quantity quantity, double value);

#endif
