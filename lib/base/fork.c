#include "base/fork.h"

unsigned rondo__generation;
