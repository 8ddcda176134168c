/* The columns of figures that tables show, before the zone's name. */
#ifndef LAPSE_VIEW_COLUMNS_H
#define LAPSE_VIEW_COLUMNS_H

#include "text/quantity.h"
#include "view/rows.h"

/* The first columns are self and total time, each with its share, and calls. */
enum { COLUMNS_OF_EVERY_VIEW = 5, COLUMNS_MAX = 16 };

struct column {
    const char *header;
    struct quantity (*cell)(const struct summary *summary, const struct row *row);
    bool is_optional; /* left out when every cell is empty */
};

struct table_layout {
    size_t count;
    const struct column *columns[COLUMNS_MAX];
    int widths[COLUMNS_MAX];
};

INTERNAL const struct column *columns_at(size_t index);
/* Chooses the columns that these rows need, each as wide as its widest cell. */
INTERNAL struct table_layout columns_lay_out(const struct summary *summary,
                                             const struct rows *rows);
/* The name as tables show it, without the indent. Returns a string to free, or NULL. */
INTERNAL char *columns_label(const struct summary *summary, const struct row *row);

#endif
