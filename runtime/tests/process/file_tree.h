/* Made-up trees of files, which stand in for /proc and /sys. */
#ifndef FW_TESTS_FILE_TREE_H
#define FW_TESTS_FILE_TREE_H

#include "check.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct file {
    const char *path, *text;
} file;

static inline void write_file(const char *root, file a_file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, a_file.path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    CHECK(stream && fputs(a_file.text, stream) >= 0 && fclose(stream) == 0);
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* `root` is a template for mkdtemp. The files end with one that has no path. */
static inline void make_tree(char *root, const file *files) {
    CHECK(mkdtemp(root));
    for (; files->path; files++) write_file(root, *files);
}

static inline void remove_tree(const char *root) {
    CHECK(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0);
}

#endif
