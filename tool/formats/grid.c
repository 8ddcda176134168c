#include "formats/grid.h"

#include "text/quantity.h"
#include "text/safe_text.h"

#include <stdarg.h>
#include <stdlib.h>

void grid_take(struct grid *grid, char *cell)
{
    if (!cell || !ARRAY_APPEND(grid->cells, cell)) {
        grid->failed = true;
        free(cell);
    }
}

void grid_add(struct grid *grid, const char *format, ...)
{
    char *raw;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    grid_take(grid, length < 0 ? NULL : safe_text(text_of_string(raw), KEEP_NO_CONTROLS));
    if (length >= 0)
        free(raw);
}

void grid_end_header(struct grid *grid)
{
    grid->columns = grid->cells.count;
}

static void write_cells(const struct grid *grid, struct sheet sheet, int *widths)
{
    for (uint32_t i = 0; i < grid->cells.count; i++)
        widths[i % grid->columns] = (int)larger_of((uint64_t)widths[i % grid->columns],
                                                   (uint64_t)quantity_width(grid->cells.at[i]));
    for (uint32_t i = 0; i < grid->cells.count; i++) {
        if (i + 1 == grid->columns)
            sheet_end_header(sheet, i, grid->cells.at[i]);
        else if ((i + 1) % grid->columns == 0)
            sheet_name(sheet, 0, grid->cells.at[i]);
        else
            sheet_cell(sheet, grid->cells.at[i], widths[i % grid->columns]);
    }
}

bool grid_finish(struct grid *grid, struct sheet sheet)
{
    int *widths = calloc(grid->columns, sizeof *widths);
    bool succeeded = !grid->failed && widths;
    if (succeeded)
        write_cells(grid, sheet, widths);
    free(widths);
    for (uint32_t i = 0; i < grid->cells.count; i++)
        free(grid->cells.at[i]);
    free(grid->cells.at);
    return succeeded;
}
