#include "formats/structs_report.h"

#include "formats/formats.h"
#include "formats/grid.h"
#include "formats/json.h"
#include "formats/markdown.h"

#include <inttypes.h>

enum { CACHE_LINE = 64 };

static uint64_t size_in(const struct found_struct *type)
{
    return type ? type->layout.size : NO_FIGURE;
}

static uint64_t padding_in(const struct found_struct *type)
{
    return type ? type->layout.padding : NO_FIGURE;
}

static uint64_t cache_lines_in(const struct found_struct *type)
{
    return type ? (type->layout.size + CACHE_LINE - 1) / CACHE_LINE : NO_FIGURE;
}

static const struct {
    const char *list;
    uint64_t (*of)(const struct found_struct *type);
} struct_figures[] = {{"sizes", size_in}, {"padding", padding_in}, {"cache_lines", cache_lines_in}};

static void add_figure(struct grid *grid, uint64_t figure)
{
    grid_add(grid, "%s", figure == NO_FIGURE ? "" : quantity_count(figure).text);
}

static void add_change(struct grid *grid, const struct found_struct *first,
                       const struct found_struct *last)
{
    int64_t change = first && last ? (int64_t)(last->layout.size - first->layout.size) : 0;
    if (change == 0 || first->layout.size == 0)
        grid_add(grid, "%s",
                 !first && last   ? "new"
                 : first && !last ? "gone"
                 : change         ? "grew"
                                  : "");
    else
        grid_add(grid, "%+" PRId64 " (%+.1f%%)", change,
                 100.0 * (double)change / (double)first->layout.size);
}

/* Padding and cache lines are those of the last binary that has the type. */
static bool write_overview(struct sheet sheet, const struct struct_table *table)
{
    struct grid grid = {0};
    bool compares = table->binary_count > 1;
    for (uint32_t i = 0; i < table->binary_count; i++)
        grid_add(&grid, "%s", compares ? table->paths[i] : "size");
    if (compares)
        grid_add(&grid, "change");
    grid_add(&grid, "padding");
    grid_add(&grid, "cache lines");
    grid_add(&grid, "struct");
    grid_end_header(&grid);
    for (uint32_t at = 0; at < table->rows.count; at++) {
        const struct struct_row *row = &table->rows.at[at];
        for (uint32_t i = 0; i < table->binary_count; i++)
            add_figure(&grid, size_in(row->in[i]));
        if (compares)
            add_change(&grid, row->in[0], row->in[table->binary_count - 1]);
        add_figure(&grid, padding_in(row->newest));
        add_figure(&grid, cache_lines_in(row->newest));
        if (row->shares_name)
            grid_add(&grid, "%s (%s:%u)", row->newest->name, row->newest->short_file,
                     row->newest->line);
        else
            grid_add(&grid, "%s", row->newest->name);
    }
    return grid_finish(&grid, sheet);
}

/* An offset of "4:3" is bit 3 of byte 4. */
static void add_extent(struct grid *grid, const struct member *member)
{
    if (member->is_virtual)
        grid_add(grid, "virtual");
    else if (member->is_bit_field)
        grid_add(grid, "%" PRIu64 ":%" PRIu64, member->offset_bits / 8, member->offset_bits % 8);
    else
        grid_add(grid, "%" PRIu64, member->offset_bits / 8);
    if (member->is_bit_field)
        grid_add(grid, "%" PRIu64 " bit%s", member->size_bits, member->size_bits == 1 ? "" : "s");
    else
        grid_add(grid, "%s%" PRIu64, member->is_estimated ? "up to " : "", member->size_bits / 8);
}

static void add_hole(struct grid *grid, uint64_t from_bits, uint64_t to_bits)
{
    /* The rest of a bit-field's byte, then whole bytes, then the start of another. */
    const uint64_t ends[] = {smaller_of(round_up_to(from_bits, 8), to_bits), to_bits / 8 * 8,
                             to_bits};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] <= from_bits)
            continue;
        add_extent(grid, &(struct member){.offset_bits = from_bits,
                                          .size_bits = ends[i] - from_bits,
                                          .is_bit_field = i != 1});
        grid_add(grid, "(hole)");
        from_bits = ends[i];
    }
}

static bool write_members(struct sheet sheet, const struct struct_table *table,
                          const struct found_struct *type)
{
    const struct layout *layout = &type->layout;
    struct grid grid = {0};
    uint64_t end_bits = 0;
    grid_add(&grid, "offset");
    grid_add(&grid, "size");
    grid_add(&grid, "member of %s, from %s:%u in %s", type->name, type->short_file, type->line,
             table->paths[type->binary]);
    grid_end_header(&grid);
    for (uint32_t i = 0; i < layout->members.count; i++) {
        const struct member *member = &layout->members.at[i];
        if (!member->is_virtual)
            add_hole(&grid, end_bits, member->offset_bits);
        add_extent(&grid, member);
        grid_add(&grid, "%s%s%s", member->base ? member->base : "", member->base ? "::" : "",
                 member->name);
        end_bits = larger_of(end_bits, member->offset_bits + member->size_bits);
    }
    add_hole(&grid, end_bits, layout->size * 8);
    fputc('\n', sheet.markup);
    return grid_finish(&grid, sheet);
}

static bool write_tables(FILE *to, const struct struct_table *table, bool as_markdown)
{
    struct sheet sheet;
    if (!markdown_open_sheet(&sheet, to, as_markdown))
        return false;
    bool succeeded = write_overview(sheet, table);
    for (uint32_t at = 0; table->shows_members && at < table->rows.count; at++)
        for (uint32_t i = 0; succeeded && i < table->binary_count; i++)
            succeeded =
                !table->rows.at[at].in[i] || write_members(sheet, table, table->rows.at[at].in[i]);
    markdown_close_sheet(sheet);
    return succeeded;
}

static void write_json_members(struct json *json, const struct layout *layout)
{
    for (uint32_t i = 0; json_next_object(json, "members", i, layout->members.count); i++) {
        const struct member *member = &layout->members.at[i];
        json_string(json, "name", member->name);
        json_string(json, "base", member->base);
        json_figure(json, "offset_bits", member->is_virtual ? NO_FIGURE : member->offset_bits);
        json_figure(json, "size_bits", member->is_estimated ? NO_FIGURE : member->size_bits);
    }
}

static bool write_json(FILE *to, const struct struct_table *table)
{
    struct json json;
    if (!json_start(&json, to))
        return false;
    json_open_object(&json, NULL);
    for (uint32_t at = 0; json_next_object(&json, "structs", at, table->rows.count); at++) {
        const struct struct_row *row = &table->rows.at[at];
        json_string(&json, "name", row->newest->name);
        json_string(&json, "file", row->newest->file);
        json_number(&json, "line", row->newest->line);
        for (size_t figure = 0; figure < COUNT_OF(struct_figures); figure++) {
            for (uint32_t i = 0;
                 json_next_value(&json, struct_figures[figure].list, i, table->binary_count); i++)
                json_figure(&json, NULL, struct_figures[figure].of(row->in[i]));
        }
        if (table->shows_members)
            write_json_members(&json, &row->newest->layout);
    }
    json_close_object(&json);
    return json_finish(&json);
}

static bool write_csv(FILE *to, const struct struct_table *table)
{
    bool succeeded = true;
    fputs("name,file,binary,line,size,padding,cache_lines\n", to);
    for (uint32_t at = 0; at < table->rows.count; at++) {
        for (uint32_t i = 0; i < table->binary_count; i++) {
            const struct found_struct *type = table->rows.at[at].in[i];
            if (!type)
                continue;
            const char *texts[] = {type->name, type->file, table->paths[i]};
            for (size_t text = 0; text < COUNT_OF(texts); text++) {
                succeeded &= csv_write_text(to, text_of_string(texts[text]));
                fputc(',', to);
            }
            fprintf(to, "%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", type->line, size_in(type),
                    padding_in(type), cache_lines_in(type));
        }
    }
    return succeeded;
}

bool structs_report_write(FILE *to, uint32_t format, const struct struct_table *table)
{
    if (format == REPORT_FORMAT_JSON)
        return write_json(to, table);
    return format == REPORT_FORMAT_CSV ? write_csv(to, table)
                                       : write_tables(to, table, format == REPORT_FORMAT_MARKDOWN);
}
