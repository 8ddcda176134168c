/* Writes lines and tables for people, as aligned text or as Markdown. */
#ifndef LAPSE_VIEW_SHEET_H
#define LAPSE_VIEW_SHEET_H

#include "os/compiler.h"

#include <stdio.h>

/* Plain text has one stream for both. Markdown has a second, which escapes what it passes on. */
struct sheet {
    FILE *markup;
    FILE *words;
};

/* A table's row is some cells and then a name, which can be long. Markdown needs no width. */
INTERNAL void sheet_cell(struct sheet sheet, const char *text, int width);
INTERNAL void sheet_name(struct sheet sheet, uint32_t indent, const char *name);
/* In place of the name, in the first row. `cells` is how many came before it. */
INTERNAL void sheet_end_header(struct sheet sheet, size_t cells, const char *name);

static inline bool sheet_is_markdown(struct sheet sheet)
{
    return sheet.markup != sheet.words;
}

#endif
