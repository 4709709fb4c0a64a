#include "base/kernel_files.h"

#include <limits.h>
#include <stdlib.h>

FILE *fw_open_in(const char *directory, const char *name) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

void fw_read_numbers(const char *directory, const char *name, long long *first, long long *second) {
    FILE *file = fw_open_in(directory, name);
    if (!file) return;
    char line[64], *rest;
    if (fgets(line, sizeof line, file)) {
        *first = strtoll(line, &rest, 10);
        if (second) *second = strtoll(rest, NULL, 10);
    }
    fclose(file);
}
