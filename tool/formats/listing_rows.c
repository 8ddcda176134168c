#include "formats/listing_rows.h"

#include "symbols/demangle.h"
#include "symbols/listing_costs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void rank(uint64_t *largest, uint64_t cost)
{
    for (int i = 0; i < HOTTEST_COUNT; i++) {
        uint64_t displaced = smaller_of(largest[i], cost);
        largest[i] = larger_of(largest[i], cost);
        cost = displaced;
    }
}

void listing_rows_rank(struct listing_rows *rows)
{
    const struct listing *listing = rows->listing;
    for (uint32_t i = 0; i < listing->lines.count; i++)
        rank(rows->line_costs, listing->lines.at[i].cost.self);
    for (uint32_t i = 0; i < listing->parts.count; i++)
        for (uint32_t at = 0; at < listing->parts.at[i].instructions.count; at++)
            rank(rows->instruction_costs, listing->parts.at[i].instructions.at[at].cost.self);
}

/* A loop's instructions all cost the same, so theirs is judged against the largest, not by rank. */
static bool is_hot_instruction(const struct listing_rows *rows, uint64_t cost)
{
    return cost > rows->instruction_costs[0] / 2;
}

static bool is_among_hottest(const uint64_t *largest, uint64_t cost)
{
    return cost > largest[0] / 10 && cost >= largest[HOTTEST_COUNT - 1];
}

/* Counts are shown with every digit. */
struct quantity listing_rows_cost(const struct listing_rows *rows, uint64_t cost)
{
    return cost == 0          ? (struct quantity){""}
           : rows->shows_time ? quantity_time((double)cost)
                              : quantity_count(cost);
}

static void visit(const struct listing_rows *rows, struct listing_row *row, struct code_cost cost)
{
    row->self = listing_rows_cost(rows, cost.self);
    row->called = listing_rows_cost(rows, cost.called);
    if (cost.self > 0)
        row->share = quantity_share((double)cost.self, (double)rows->listing->self_cost);
    rows->visit(row, rows->context);
}

static void visit_heading(const struct listing_rows *rows, const char *text, const char *rest)
{
    struct listing_row row = {.kind = ROW_HEADING};
    char plain[sizeof row.text];
    snprintf(plain, sizeof plain, "%s%s", text, rest);
    safe_text_into(row.text, sizeof row.text, text_of_string(plain), KEEP_NO_CONTROLS);
    visit(rows, &row, (struct code_cost){0});
}

static void visit_line(const struct listing_rows *rows, struct listed_line line)
{
    enum { TAB_WIDTH = 4 };
    const source_file_list *files = &rows->listing->files;
    struct listing_row row = {ROW_LINE,
                              .is_hot = is_among_hottest(rows->line_costs, line.cost.self)};
    char plain[2 * LONGEST_ROW_TEXT];
    snprintf(plain, sizeof plain, "%.200s:%" PRIu32, basename(files->at[line.place.file].path),
             line.place.line);
    safe_text_into(row.where, sizeof row.where, text_of_string(plain), KEEP_NO_CONTROLS);
    size_t length = 0;
    for (const char *at = source_files_line(files, line.place);
         at && *at && length + TAB_WIDTH < sizeof plain; at++) {
        size_t width = *at == '\t' ? TAB_WIDTH - length % TAB_WIDTH : 1;
        memset(plain + length, *at == '\t' ? ' ' : *at, width);
        length += width;
    }
    safe_text_into(row.text, LONGEST_ROW_TEXT, (struct text){plain, length}, KEEP_NO_CONTROLS);
    visit(rows, &row, line.cost);
}

static void visit_instruction(const struct listing_rows *rows,
                              const struct instruction *instruction, bool begins_inlined)
{
    enum { LONGEST_NAME = 60 };
    struct listing_row row = {ROW_INSTRUCTION,
                              .is_hot = is_hot_instruction(rows, instruction->cost.self)};
    snprintf(row.where, sizeof row.where, "%" PRIx64, instruction->address);
    safe_text_into(row.text, sizeof row.text, text_of_string(instruction->text), KEEP_NO_CONTROLS);
    if (begins_inlined) {
        const char *name = instruction->inlined;
        /* The debug info names a template with all its arguments. */
        size_t length = strncmp(name, "operator", strlen("operator")) == 0
                            ? strnlen(name, LONGEST_NAME)
                            : strcspn(name, "<");
        safe_text_into(row.inlined, sizeof row.inlined, (struct text){name, length},
                       KEEP_NO_CONTROLS);
    }
    visit(rows, &row, instruction->cost);
}

static void visit_name_of_part(const struct listing_rows *rows, const struct code_piece *piece)
{
    const char *symbol = piece->symbol;
    char *brief = piece->full_name ? symbol_short_name(piece->full_name) : NULL;
    visit_heading(rows, brief ? brief : symbol,
                  brief ? symbol + symbol_length_without_clone(symbol, strlen(symbol)) : "");
    free(brief);
}

/* Optimised code comes back to a line many times. Its whole cost stands at the first. */
static void visit_part(const struct listing_rows *rows, const struct disassembly *part,
                       bool *has_shown_cost)
{
    const struct listing *listing = rows->listing;
    if (listing->parts.count > 1 || part->piece.is_clone || listing->has_hosts)
        visit_name_of_part(rows, &part->piece);
    struct instruction previous = {0};
    for (uint32_t i = 0; i < part->instructions.count; i++) {
        const struct instruction *instruction = &part->instructions.at[i];
        bool begins_line = !places_are_equal(instruction->place, previous.place);
        if (begins_line && instruction->place.line > 0) {
            const struct listed_line *line = listing_find_line(listing, instruction->place);
            bool is_first = line && !has_shown_cost[line - listing->lines.at];
            visit_line(rows, is_first ? *line : (struct listed_line){.place = instruction->place});
            if (is_first)
                has_shown_cost[line - listing->lines.at] = true;
        }
        visit_instruction(rows, instruction,
                          instruction->inlined &&
                              (begins_line || instruction->inlined != previous.inlined));
        previous = *instruction;
    }
}

bool listing_rows_code(const struct listing_rows *rows)
{
    const struct listing *listing = rows->listing;
    bool *has_shown_cost = calloc((size_t)listing->lines.count + 1, sizeof *has_shown_cost);
    if (!has_shown_cost)
        return false;
    for (uint32_t i = 0; i < listing->parts.count; i++)
        visit_part(rows, &listing->parts.at[i], has_shown_cost);
    bool needs_heading = listing->parts.count > 0;
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        if (has_shown_cost[i])
            continue;
        if (needs_heading)
            visit_heading(rows, "lines that have no single place above", "");
        needs_heading = false;
        visit_line(rows, listing->lines.at[i]);
    }
    free(has_shown_cost);
    return true;
}

void listing_rows_source(const struct listing_rows *rows)
{
    for (uint32_t i = 0; i < rows->listing->lines.count; i++)
        visit_line(rows, rows->listing->lines.at[i]);
}

static void visit_those_that_cost(const struct listing_rows *rows, uint64_t cost, int *room)
{
    const struct listing *listing = rows->listing;
    for (uint32_t i = 0; i < listing->lines.count; i++)
        if (listing->lines.at[i].cost.self == cost && (*room)-- > 0)
            visit_line(rows, listing->lines.at[i]);
    for (uint32_t i = 0; rows->line_costs[0] == 0 && i < listing->parts.count; i++)
        for (uint32_t at = 0; at < listing->parts.at[i].instructions.count; at++)
            if (listing->parts.at[i].instructions.at[at].cost.self == cost && (*room)-- > 0)
                visit_instruction(rows, &listing->parts.at[i].instructions.at[at], false);
}

void listing_rows_hottest(const struct listing_rows *rows)
{
    const uint64_t *costs = rows->line_costs[0] > 0 ? rows->line_costs : rows->instruction_costs;
    int room = HOTTEST_COUNT;
    for (int i = 0; i < HOTTEST_COUNT && is_among_hottest(costs, costs[i]); i++)
        if (i == 0 || costs[i] != costs[i - 1])
            visit_those_that_cost(rows, costs[i], &room);
}
