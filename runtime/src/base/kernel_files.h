/* Reading the small files of /proc and /sys. */
#ifndef FW_BASE_KERNEL_FILES_H
#define FW_BASE_KERNEL_FILES_H

#include <stdio.h>

/* NULL if it cannot be opened. */
FILE *fw_open_in(const char *directory, const char *name);

/* Reads the file's first number, and its second unless that is NULL. One that is not a number, such
 * as the quota "max", reads as 0. A file that is missing or empty leaves both alone. */
void fw_read_numbers(const char *directory, const char *name, long long *first, long long *second);

#endif
