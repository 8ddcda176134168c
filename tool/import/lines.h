/* Reads a text file line by line, and counts the lines for errors. */
#ifndef LAPSE_IMPORT_LINES_H
#define LAPSE_IMPORT_LINES_H

#include "cli/error.h"
#include "import/scanner.h"
#include "profile/containers.h"

#include <stdio.h>

enum { LONGEST_LINE = 16 << 20 };

/* Set the first four and leave the rest zero. The file may be a pipe. */
struct lines {
    FILE *file;
    const char *label;
    const char *advice; /* what to do about a bad line */
    struct error *error;

    uint64_t number;  /* of the latest line, from 1 */
    bool lacks_break; /* the file ends in it, so it may be cut short */
    bool has_failed;
    ARRAY_OF(char) buffer;
    struct scanner unread;
};

/*
 * Gives the next line without its LF or CR LF, and without a byte order mark. It lasts until the
 * next call. Returns false at the end, and after a failure.
 */
bool lines_next(struct lines *lines, struct scanner *line);
/* Fails, naming the latest line. The cause has no full stop. */
bool lines_refuse(struct lines *lines, const char *cause);
/* Frees the buffer. Returns false if reading failed or a line was refused. */
bool lines_finish(struct lines *lines);

#endif
