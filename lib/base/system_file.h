/* Numbers that the kernel publishes as files. */
#ifndef RONDO_BASE_SYSTEM_FILE_H
#define RONDO_BASE_SYSTEM_FILE_H

#include <stdint.h>

/* The number in a word of a file's first line. 0 if there is none, as for "max". */
int64_t rondo__read_number(const char *directory, const char *file, int word);

#endif
