/* Turns --slow into LAPSE_SLOW, where a function with compiler hooks is known by its code. */
#ifndef LAPSE_RUN_SLOW_H
#define LAPSE_RUN_SLOW_H

#include "cli/error.h"
#include "profile/profile.h"
#include "record/settings/slow_rules.h"

/* `text` is one NAME=DURATION, or several with commas between them. */
bool slow_request_add(struct slow_rules *request, const char *text, struct error *error);
bool slow_request_export(const struct slow_rules *request, char **command, struct error *error);
/* Says so for each name that no zone had, or whose function could not be looked up. */
void slow_request_check(const struct slow_rules *request, const struct profile *profile);

#endif
