/* The one list of the figures that a row can have. Every report and live view draws from it. */
#ifndef LAPSE_VIEW_COLUMNS_H
#define LAPSE_VIEW_COLUMNS_H

#include "text/quantity.h"
#include "view/rows.h"

/* A cost is in the unit of the shown measure, a share is 1 for all, and a rate is bytes a second.
 */
enum cell_kind { CELL_COST, CELL_COUNT, CELL_SHARE, CELL_BYTES, CELL_RATE };

/* Zero is unknown. */
struct cell {
    double real;
    uint64_t whole; /* the same with every digit, if `is_whole` */
    bool is_known;
    bool is_whole;
    bool is_dull; /* such as a depth of 1: programs get it, and people an empty cell */
};

enum column_places {
    IN_TABLES = 1 << 0, /* text, Markdown, `top` and the page, unless every cell is empty */
    IN_OVERLAY = 1 << 1,
    IN_CSV = 1 << 2,
    IN_JSON_ZONES = 1 << 3,
    IN_JSON_ROWS = 1 << 4, /* of a tree or graph */
    IN_JSON_EDGES = 1 << 5,
    IN_JSON_BLOCKS = 1 << 6,
    NEVER_NULL = 1 << 7, /* JSON leaves it out where it is unknown */
};

struct column {
    const char *key; /* in JSON and CSV */
    const char *header;
    const char *help;
    enum cell_kind kind;
    unsigned places;
    int gives_way; /* on a narrow screen the highest goes first, and 0 never */
    struct cell (*value)(const struct summary *summary, const struct row *row);
    bool (*exists)(const struct summary *summary); /* NULL if every summary has the column */
};

enum { COLUMNS_MAX = 32 };

struct table_layout {
    size_t count;
    const struct column *columns[COLUMNS_MAX];
    int widths[COLUMNS_MAX];
};

/* The columns that appear in any of these places, without widths. A summary narrows them to those
 * that it has. */
INTERNAL struct table_layout columns_in(unsigned places, const struct summary *summary);
/* The columns of a table of these rows, each as wide as its widest cell. */
INTERNAL struct table_layout columns_lay_out(const struct summary *summary,
                                             const struct rows *rows);
/* The value as people read it. */
INTERNAL struct quantity column_text(const struct column *column, const struct summary *summary,
                                     const struct row *row);
/* With the row's role, and a binary that is not the program. Returns a string to free, or NULL. */
INTERNAL char *columns_label_in_table(const struct summary *summary, const struct row *row);

#endif
