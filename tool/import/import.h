/* What an importer is given. Each is a row in source/importers.c. */
#ifndef LAPSE_IMPORT_IMPORT_H
#define LAPSE_IMPORT_IMPORT_H

#include "import/builder.h"

#include <stdio.h>

struct import {
    FILE *file;        /* unpacked, at its start, and seekable */
    const char *path;  /* of the same bytes, for another program to open */
    const char *label; /* how messages name it */
    const char *event; /* the only measure that is needed, "" for the usual one, or NULL for all */
    bool keeps_lines;
    bool wants_inlined;
    struct profile *profile;
    struct error *error;
};

struct importer {
    /* From its first 64 KB. */
    bool (*recognises)(struct text start);
    /* Adds its processes to the profile. After an error, it has added none. */
    bool (*read)(const struct import *import);
};

#endif
