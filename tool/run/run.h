/* Runs a program to its end, and gathers the profiles of all its processes. */
#ifndef LAPSE_RUN_RUN_H
#define LAPSE_RUN_RUN_H

#include "profile/profile.h"
#include "run/child.h"
#include "run/folder.h"
#include "run/survivors.h"

#include <sys/resource.h>

#define ENGINES "zones|callgrind"
enum { ENGINE_ZONES, ENGINE_CALLGRIND };

/* The row of a command's options whose value is the `clock` below. */
#define CLOCK_OPTION                                                                               \
    {                                                                                              \
        "clock", 0, "counter|os|cpu|tick|cycles",                                                  \
            "what to time zones with; counter, or tick after `lapse cc`"                           \
    }

struct run {
    char **command;
    const char *clock; /* or NULL */
    uint32_t engine;
    bool shows_progress; /* if stderr is a terminal */

    int status; /* once the program has run */
    uint64_t start_ns, elapsed_ns;
    char users_folder[PATH_MAX]; /* LAPSE_DIR as lapse found it; empty if it is not set */
    struct run_folder folder;
    struct child child;
    struct rlimit inherited_file_limit;
    struct survivors survivors;
    struct profile profile;
    uint32_t unrecorded; /* its last processes: survivors that have yet to enter a zone */
};

/* Call run_finish after it, whatever it returns. */
bool run_program(struct run *run, struct error *error);
/* If that fails, the run's own files are kept, and the error says where. */
bool run_save(struct run *run, const char *path, struct error *error);
/* Does nothing unless LAPSE_DIR is set. */
bool run_save_in_users_folder(const struct run *run, struct error *error);
/* Adds to the error where the run's own files are kept, if it has any. Always returns false. */
bool run_keep_files(struct run *run, struct error *error);
/* Also names the processes that are still running, and says what becomes of their work. */
void run_finish(struct run *run);
/* In place of run_finish: leaves lapse as it was, so that run_program can be called again. */
void run_reset(struct run *run);

#endif
