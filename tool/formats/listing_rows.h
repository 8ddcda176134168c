/* A listing as rows of words, for `lapse annotate` and the page alike. */
#ifndef LAPSE_FORMATS_LISTING_ROWS_H
#define LAPSE_FORMATS_LISTING_ROWS_H

#include "symbols/listing.h"
#include "text/quantity.h"

enum { HOTTEST_COUNT = 5, LONGEST_ROW_TEXT = 240 };

enum listing_row_kind { ROW_HEADING, ROW_LINE, ROW_INSTRUCTION };

/* Its texts are fit to print, and empty where there is nothing to say. */
struct listing_row {
    enum listing_row_kind kind;
    bool is_hot;
    struct quantity self, share, called;
    char where[LONGEST_ROW_TEXT]; /* a file and line, or an address */
    char text[4 * LONGEST_ROW_TEXT];
    char inlined[LONGEST_ROW_TEXT]; /* the function whose code begins here */
};

struct listing_rows {
    const struct listing *listing;
    bool shows_time;
    void (*visit)(const struct listing_row *row, void *context);
    void *context;
    /* The few largest costs, from the largest. listing_rows_rank sets them. */
    uint64_t line_costs[HOTTEST_COUNT], instruction_costs[HOTTEST_COUNT];
};

/* Comes before the others. */
void listing_rows_rank(struct listing_rows *rows);
struct quantity listing_rows_cost(const struct listing_rows *rows, uint64_t cost);
/* The few costliest lines or, if there are no lines, instructions. */
void listing_rows_hottest(const struct listing_rows *rows);
/* Each line that has code or a cost, once, in the order of the source. */
void listing_rows_source(const struct listing_rows *rows);
/* The instructions, each under its line. Returns false without memory. */
bool listing_rows_code(const struct listing_rows *rows);

#endif
