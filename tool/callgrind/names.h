/* Reads the names of objects, files and functions, and the ids that stand for them. */
#ifndef LAPSE_CALLGRIND_NAMES_H
#define LAPSE_CALLGRIND_NAMES_H

#include "callgrind/parser.h"

/* Takes `name`, `(id) name` or `(id)`. */
bool parse_name(struct parser *parser, enum name_kind kind, struct scanner value,
                struct name *name);

#endif
