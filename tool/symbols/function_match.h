/* Matches what a user typed with a binary's functions, where there is no profile to label them. */
#ifndef LAPSE_SYMBOLS_FUNCTION_MATCH_H
#define LAPSE_SYMBOLS_FUNCTION_MATCH_H

#include "symbols/symbol_table.h"

/* A label taken apart. Its number, as in "#2", means something only in a profile. */
struct label_parts {
    size_t name_length;
    char file[PATH_MAX]; /* "" if the label has no place */
    uint32_t line;       /* or 0 */
};

struct label_parts label_split(const char *label);
bool label_has_place(const struct label_parts *parts, const char *path, uint32_t line);

/* Whether the text is a name of the function, a glob for one, or its label: "step (a.c:3)". */
bool function_matches(struct symbol_table *table, const struct symbol *function, const char *typed);

#endif
