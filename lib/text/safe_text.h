/* Makes users' text valid UTF-8 that cannot act on whatever shows it. */
#ifndef LAPSE_TEXT_SAFE_TEXT_H
#define LAPSE_TEXT_SAFE_TEXT_H

#include "os/compiler.h"

#include <stdio.h>

struct text {
    const char *bytes;
    size_t length;
};

/* Which controls stay. The rest, and bytes that are not UTF-8, become \n, \x1b and so on. */
enum text_policy { KEEP_NO_CONTROLS, KEEP_LINE_BREAKS, KEEP_ALL_CONTROLS };

/* Cuts it between characters if it does not fit, and calls no malloc. */
INTERNAL void safe_text_into(char *buffer, size_t size, struct text text, enum text_policy policy);
/* Returns a string to free, or NULL if memory runs out. A NUL is always escaped. */
INTERNAL char *safe_text(struct text text, enum text_policy policy);
/* Prints with no controls kept. */
INTERNAL void safe_text_print(FILE *to, struct text text);
/* A process's arguments with spaces between them, or the start of them. */
INTERNAL void safe_text_command_into(char *buffer, size_t size, struct text command);
INTERNAL struct text text_of_string(const char *string);
/* As printf. Returns a string to free, or NULL if memory runs out. */
INTERNAL char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
