/* Turns a file, a pipe or standard input, gzipped or not, into a plain file that can be read again.
 */
#ifndef LAPSE_IMPORT_PLAIN_FILE_H
#define LAPSE_IMPORT_PLAIN_FILE_H

#include "cli/error.h"
#include "text/safe_text.h"

struct plain_file {
    int descriptor; /* the caller's to close */
    const char *label;
    uint64_t identity; /* the same only for the same file, unchanged */
    uint64_t size;
    char magic[8]; /* its first bytes, then zeros */
};

/* The path "-" is standard input. On failure there is nothing to close. */
bool plain_file_open(struct plain_file *input, const char *path, const char *label,
                     struct error *error);
/* Whether it is a regular file that is not gzipped. */
bool plain_file_is_at(const char *path);
/* These two give the first 64 KB, unpacked, until the next call. Only a regular file is opened. */
struct text plain_file_start(const struct plain_file *input);
struct text plain_file_peek(const char *path);

#endif
