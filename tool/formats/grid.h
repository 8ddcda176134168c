/* A plain table, as aligned text or as Markdown: figures on the left, and users' text last. */
#ifndef LAPSE_FORMATS_GRID_H
#define LAPSE_FORMATS_GRID_H

#include "profile/containers.h"
#include "view/sheet.h"

/* Zero is an empty one. The first row is the header. */
struct grid {
    uint32_t columns;
    ARRAY_OF(char *) cells;
    bool failed;
};

void grid_add(struct grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes over text that is safe already. NULL stands for one that there was no memory for. */
void grid_take(struct grid *grid, char *cell);
/* Makes the cells so far the header. */
void grid_end_header(struct grid *grid);
/* Writes and frees it. Returns false if memory ran out. */
bool grid_finish(struct grid *grid, struct sheet sheet);

#endif
