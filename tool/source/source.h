/* Reads what a user names as a SOURCE: a process id, a file, a pipe or a folder. */
#ifndef LAPSE_SOURCE_SOURCE_H
#define LAPSE_SOURCE_SOURCE_H

#include "source/importers.h"
#include "source/mapped.h"
#include "source/sampled.h"

/* The row of a command's options whose value is the `event` below. */
#define EVENT_OPTION                                                                               \
    {                                                                                              \
        "event", 0, "NAME", "which measure to show, such as calls or a file's event"               \
    }

/*
 * A folder's bad files are skipped, with a warning on stderr and one in the profile. With a
 * stretch, the profile must be empty.
 */
bool source_read(const char *source, struct source_options options, struct profile *profile,
                 struct error *error);
/* For a profile that was read in another way. It refuses an event that the profile lacks. */
bool source_choose_measure(const char *source, struct source_options options,
                           struct profile *profile, struct error *error);
/* Opens a process, or a file that a running process writes. Otherwise `bytes` is NULL. */
bool source_open_if_live(const char *source, struct mapped *mapped, struct error *error);
/* Opens a process that has no profile, which must be closed either way. Otherwise `pid` is 0. */
bool source_open_if_sampled(const char *source, uint32_t rate, struct sampled *sampled,
                            struct error *error);
/*
 * Reads every *.lapse file in the folder, the oldest process first. There may be none. Files that
 * cannot be read are skipped and counted, even if that leaves none.
 */
bool source_read_folder(const char *folder, struct profile *profile, uint32_t *unread,
                        struct error *error);
/* For callers that read a folder file by file. `error` says why the last one failed. */
void source_tell_of_skipped_file(const struct error *error);
bool source_refuse_unreadable_folder(const char *folder, struct error *error);

#endif
