#include "formats/grid.h"

#include "formats/formats.h"
#include "text/quantity.h"

#include <stdarg.h>
#include <stdlib.h>

void grid_add(struct grid *grid, const char *format, ...)
{
    char *raw;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    char *cell = length < 0 ? NULL : safe_text(text_of_string(raw), KEEP_NO_CONTROLS);
    if (length >= 0)
        free(raw);
    if (!cell || !ARRAY_APPEND(grid->cells, cell)) {
        grid->failed = true;
        free(cell);
    }
}

void grid_end_header(struct grid *grid)
{
    grid->columns = grid->cells.count;
}

static bool write_as_text(const struct grid *grid, FILE *to)
{
    int *widths = calloc(grid->columns, sizeof *widths);
    for (uint32_t i = 0; widths && i < grid->cells.count; i++)
        widths[i % grid->columns] = (int)larger_of((uint64_t)widths[i % grid->columns],
                                                   (uint64_t)quantity_width(grid->cells.at[i]));
    for (uint32_t i = 0; widths && i < grid->cells.count; i++) {
        bool is_last = (i + 1) % grid->columns == 0;
        int gap = is_last ? 0 : widths[i % grid->columns] - quantity_width(grid->cells.at[i]);
        fprintf(to, "  %*s%s%s", gap, "", grid->cells.at[i], is_last ? "\n" : "");
    }
    free(widths);
    return widths != NULL;
}

static bool write_as_markdown(const struct grid *grid, FILE *to)
{
    FILE *escaped = markdown_open_escaped(to);
    for (uint32_t i = 0; escaped && i < grid->cells.count; i++) {
        fputs("| ", to);
        fputs(grid->cells.at[i], escaped);
        fputs((i + 1) % grid->columns == 0 ? " |\n" : " ", to);
        for (uint32_t column = 1; i + 1 == grid->columns && column <= grid->columns; column++)
            fputs(column < grid->columns ? "| ---: " : "| :--- |\n", to);
    }
    return escaped && fclose(escaped) == 0;
}

bool grid_finish(struct grid *grid, FILE *to, bool as_markdown)
{
    bool succeeded = !grid->failed && (as_markdown ? write_as_markdown : write_as_text)(grid, to);
    for (uint32_t i = 0; i < grid->cells.count; i++)
        free(grid->cells.at[i]);
    free(grid->cells.at);
    return succeeded;
}
