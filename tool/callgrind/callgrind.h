/* Reads the output of valgrind's callgrind, and of other programs that write its format. */
#ifndef LAPSE_CALLGRIND_CALLGRIND_H
#define LAPSE_CALLGRIND_CALLGRIND_H

#include "cli/error.h"
#include "profile/profile.h"

struct callgrind_options {
    const char *event; /* NULL is Ir if the file has it, and otherwise its first */
    bool keeps_costs;  /* of each line and instruction */
};

/* Whether it is a regular file that begins as a callgrind file does. */
bool callgrind_recognises(const char *path);
/* Adds a process for each pid in the file. After an error, it has added none. */
bool callgrind_read(const char *path, const struct callgrind_options *options,
                    struct profile *profile, struct error *error);

#endif
