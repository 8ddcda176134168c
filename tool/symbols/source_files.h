/* The source files that a listing mentions, and the text of their lines. */
#ifndef LAPSE_SYMBOLS_SOURCE_FILES_H
#define LAPSE_SYMBOLS_SOURCE_FILES_H

#include "profile/containers.h"

#include <time.h>

/* Line 0 is an unknown place. */
struct place {
    uint32_t file;
    uint32_t line;
};

enum { FAULT_NOT_SOURCE_CODE = -1 };

struct source_file {
    char *path;
    ARRAY_OF(char *) lines; /* without their line breaks */
    time_t modified;
    int fault; /* the errno of reading it, or FAULT_NOT_SOURCE_CODE */
    bool was_read;
};

typedef ARRAY_OF(struct source_file) source_file_list;

/* A relative path is from `folder`, if that is not NULL. Without a path or memory, it is unknown.
 */
struct place source_files_place(source_file_list *files, const char *folder, const char *path,
                                uint32_t line);
/* Looks for the longest end of its path under `folder`, unless that is NULL, and then at the path
 * itself. With `only_source_code`, it must be named as such, so that no profile can ask for a key.
 */
void source_file_read(struct source_file *file, const char *folder, bool only_source_code);
/* For one that is missing: its lines may be in an amalgamation, marked by #line. */
void source_file_take_from(struct source_file *file, const struct source_file *whole);
/* NULL if the file has not been read, or has no such line. */
const char *source_files_line(const source_file_list *files, struct place place);
void source_files_free(source_file_list *files);

static inline bool places_are_equal(struct place a, struct place b)
{
    return a.file == b.file && a.line == b.line;
}

#endif
