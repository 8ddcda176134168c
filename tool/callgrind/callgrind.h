/* Reads the output of valgrind's callgrind, and of other programs that write its format. */
#ifndef LAPSE_CALLGRIND_CALLGRIND_H
#define LAPSE_CALLGRIND_CALLGRIND_H

#include "import/import.h"

bool callgrind_begins(struct text start);
/* Adds a process for each pid in the file. */
bool callgrind_import(const struct import *import);

struct callgrind_options {
    const char *event;
    bool keeps_costs;
};

bool callgrind_recognises(const char *path);
bool callgrind_read(const char *path, const struct callgrind_options *options,
                    struct profile *profile, struct error *error);

#endif
