/* Tells a program which calls are slow. A function with compiler hooks is known by its code. */
#ifndef LAPSE_RUN_SLOW_H
#define LAPSE_RUN_SLOW_H

#include "cli/error.h"
#include "profile/profile.h"
#include "record/settings/slow_rules.h"
#include "source/mapped.h"

/* `text` is one NAME=DURATION, or several with commas between them. */
bool slow_request_add(struct slow_rules *request, const char *text, struct error *error);
bool slow_request_export(const struct slow_rules *request, char **command, struct error *error);
/* Adds them to those of a running process, and turns its timeline on. */
bool slow_request_send(const struct slow_rules *request, const struct mapped *mapped,
                       struct error *error);
/* Says so for each name that no zone has. */
void slow_request_check_names(const struct slow_rules *request, const struct profile *profile);
/* After a run: the same, and for each name whose function could not be looked up. */
void slow_request_check(const struct slow_rules *request, const struct profile *profile);

#endif
