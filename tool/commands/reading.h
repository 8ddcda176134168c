/* What the commands that take a SOURCE share: its help, its options, and reading it by them. */
#ifndef LAPSE_COMMANDS_READING_H
#define LAPSE_COMMANDS_READING_H

#include "analysis/own_cost.h"
#include "cli/command.h"
#include "source/source.h"

#define SOURCE_HELP                                                                                \
    "A SOURCE is a process id, a file, a folder of files, or - for standard input. A file holds\n" \
    "a .lapse profile, folded stacks, or the output of callgrind, pprof or perf record, and may\n" \
    "be gzipped. A process that has no profile is sampled."

#define INLINED_OPTION                                                                             \
    {                                                                                              \
        "inlined", 0, NULL, "show inlined functions as zones, where the profile knows them"        \
    }

#define STRETCH_OPTION                                                                             \
    {                                                                                              \
        "for", 0, "DURATION", "watch a running process this long, such as 10s, and keep only that" \
    }

#define ATTACH_RATE_OPTION                                                                         \
    {                                                                                              \
        "rate", 0, "HZ", "samples for each second of CPU time, of a process with no profile"       \
    }

enum reading_needs { NEEDS_SHOWN_MEASURE = 0, NEEDS_LINES = 1, NEEDS_ALL_MEASURES = 2 };

/* From the command's --event and --inlined, if it has them. */
struct source_options reading_options(const struct invocation *invocation, unsigned needs);
/* Adds the command's --for and --rate, if it has them. */
bool reading_parse_watching(const struct invocation *invocation, struct source_options *options,
                            struct error *error);
/* Reads by all those, and acts on --corrected. */
bool reading_show(const struct invocation *invocation, const char *source, unsigned needs,
                  struct profile *profile, struct error *error);
/* Only acts on --corrected, for a profile that was read in another way. */
bool reading_correct(const struct invocation *invocation, struct profile *profile,
                     struct error *error);
/* Reads all there is, to be saved. The measure of --event becomes the usual one. */
bool reading_keep(const struct invocation *invocation, const char *source, struct profile *profile,
                  struct error *error);

#endif
