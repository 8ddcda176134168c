/* Makes users' text valid UTF-8 that cannot act on whatever shows it. */
#ifndef LAPSE_VIEW_SAFE_TEXT_H
#define LAPSE_VIEW_SAFE_TEXT_H

#include "profile/profile.h"

#include <stdio.h>

/* Which control characters stay. The rest, and bytes that are not UTF-8, become \n, \x1b and so on.
 */
enum text_policy { KEEP_NO_CONTROLS, KEEP_LINE_BREAKS, KEEP_ALL_CONTROLS };

/* Returns a string to free, or NULL if memory runs out. A NUL is always escaped. */
INTERNAL char *safe_text(struct text text, enum text_policy policy);
/* Prints with no controls kept. */
INTERNAL void safe_text_print(FILE *to, struct text text);
/* Prints a process's arguments with spaces between them. */
INTERNAL void safe_text_print_command(FILE *to, struct text command);
INTERNAL struct text text_of_string(const char *string);

#endif
