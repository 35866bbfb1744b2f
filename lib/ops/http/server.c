#include <rondo/ops.h>
