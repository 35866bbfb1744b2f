#include "overload/quantity.h"

#include "overload/scenario.h"

#include <math.h>

struct label measured_label(enum quantity quantity, double value)
{
    if (isnan(value))
        return label_of("-");
    if (isinf(value))
        return label_of("not yet");
    if (value == 0)
        return label_of("0");
    switch (quantity) {
    case TIME:
        return duration_label(value);
    case BYTES:
        return label_of("%.1f MB", round(value / MEGABYTE * 10) / 10 + 0.0); /* never "-0.0" */
    case SHARE:
        return label_of("%.1f%%", value * 100);
    default:
        return label_of("%.0f", value);
    }
}

struct label round_label(enum quantity quantity, double value)
{
    if (value == 0)
        return label_of("0");
    if (quantity == BYTES)
        return label_of("%g MB", value / MEGABYTE);
    if (quantity == TIME && value >= 1e9)
        return label_of("%g s", value / 1e9);
    if (quantity == TIME)
        return value >= 1e6 ? label_of("%g ms", value / 1e6) : label_of("%g us", value / 1e3);
    return value >= 1e3 ? label_of("%gk", value / 1e3) : label_of("%g", value);
}
