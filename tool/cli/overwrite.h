/*
 * Keeps a command from saving over what it, or its program, reads. A command names its outputs
 * first and then each input as it meets it, and no save goes ahead without asking here.
 */
#ifndef LAPSE_CLI_OVERWRITE_H
#define LAPSE_CLI_OVERWRITE_H

#include "cli/error.h"

/* `target` is the file that saving to `path` would change. */
bool overwrite_add_output(const char *path, const char *target, struct error *error);
/* Any word will do: one that names no file is ignored. Links to an output count as that output. */
void overwrite_spare(const char *input);
/* The same for a file that is open, which messages call by `label`. */
void overwrite_spare_open(int descriptor, const char *label);
/* Between these two, an output that is opened or created is taken for one of the program's files.
 */
void overwrite_start_watching(void);
void overwrite_stop_watching(void);
/* Fails if the output is one of the inputs. NULL stands for every output. */
bool overwrite_check(const char *path, struct error *error);
/* Gives a file that was made from a profile that one's time, by which the next run knows it. */
void overwrite_tie_to_profile(const char *path, const char *profile);

#endif
