/* Finds the functions that a user may mean by a name, in a binary or in a profile. */
#ifndef LAPSE_SYMBOLS_CANDIDATES_H
#define LAPSE_SYMBOLS_CANDIDATES_H

#include "symbols/code.h"
#include "view/summary.h"

/* The indexes of those that fit best: a whole name, or else a short one, or else the end of one.
 * The caller frees `at`. */
typedef ARRAY_OF(uint32_t) candidate_list;

/* Both fail if there is none. `where` is for the message. */

/* Each is a function's first piece. */
bool candidates_in_code(candidate_list *list, struct code *code, const char *name,
                        const char *where, struct error *error);
/* Each is a zone of the summary, and the costliest comes first. */
bool candidates_in_summary(candidate_list *list, const struct summary *summary, const char *name,
                           const char *where, struct error *error);

#endif
