#include "formats/listing_report.h"

#include "profile/arithmetic.h"
#include "symbols/demangle.h"
#include "symbols/listing_costs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HOTTEST_COUNT = 5, LONGEST_SOURCE_LINE = 240, INSTRUCTION_WIDTH = 44 };

/* The few largest costs, from the largest. */
struct hottest {
    uint64_t costs[HOTTEST_COUNT];
};

struct page {
    FILE *to;
    const struct listing *listing;
    bool shows_time;
    int cost_width; /* 0 without costs */
    struct hottest lines, instructions;
    bool *has_shown_cost; /* for each of the listing's lines */
};

static void rank(struct hottest *hottest, uint64_t cost)
{
    for (int i = 0; i < HOTTEST_COUNT; i++) {
        uint64_t displaced = smaller_of(hottest->costs[i], cost);
        hottest->costs[i] = larger_of(hottest->costs[i], cost);
        cost = displaced;
    }
}

/* A loop's instructions all cost the same, so theirs is judged against the largest, not by rank. */
static bool is_hot_instruction(const struct page *page, uint64_t cost)
{
    return cost > page->instructions.costs[0] / 2;
}

static bool is_hot_line(const struct page *page, uint64_t cost)
{
    return cost > page->lines.costs[0] / 10 && cost >= page->lines.costs[HOTTEST_COUNT - 1];
}

static void print_string(FILE *to, const char *string)
{
    safe_text_print(to, text_of_string(string));
}

/* Counts are shown with every digit. */
static struct quantity show_cost(const struct page *page, uint64_t cost)
{
    return cost == 0          ? (struct quantity){""}
           : page->shows_time ? quantity_time((double)cost)
                              : quantity_count(cost);
}

static void print_cost(const struct page *page, uint64_t cost, bool is_hot)
{
    const struct quantity shown = show_cost(page, cost);
    if (page->cost_width > 0)
        fprintf(page->to, "%c %*s%s %6s  ", is_hot ? '>' : ' ',
                page->cost_width - quantity_width(shown.text), "", shown.text,
                cost ? quantity_share((double)cost, (double)page->listing->self_cost).text : "");
}

static void end_row(const struct page *page, uint64_t called)
{
    if (called > 0)
        fprintf(page->to, "  [+%s in calls]", show_cost(page, called).text);
    fputc('\n', page->to);
}

static void print_source_line(const struct page *page, struct place place, struct code_cost cost)
{
    const source_file_list *files = &page->listing->files;
    const char *text = source_files_line(files, place);
    print_cost(page, cost.self, is_hot_line(page, cost.self));
    print_string(page->to, basename(files->at[place.file].path));
    fprintf(page->to, ":%" PRIu32, place.line);
    if (text && *text) {
        char plain[2 * LONGEST_SOURCE_LINE];
        char shown[LONGEST_SOURCE_LINE];
        snprintf(plain, sizeof plain, "%s", text + strspn(text, " \t"));
        for (char *tab = plain; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        safe_text_into(shown, sizeof shown, text_of_string(plain), KEEP_NO_CONTROLS);
        fprintf(page->to, "  %s", shown);
    }
    end_row(page, cost.called);
}

/* Optimised code comes back to a line many times. Its whole cost stands at the first. */
static void print_line_above_code(struct page *page, struct place place)
{
    const struct listed_line *line = listing_find_line(page->listing, place);
    bool *has_shown = line ? &page->has_shown_cost[line - page->listing->lines.at] : NULL;
    print_source_line(page, place, line && !*has_shown ? line->cost : (struct code_cost){0});
    if (has_shown)
        *has_shown = true;
}

static void print_instruction(const struct page *page, const struct instruction *instruction,
                              bool begins_inlined)
{
    print_cost(page, instruction->cost.self, is_hot_instruction(page, instruction->cost.self));
    fprintf(page->to, "    %6" PRIx64 "  ", instruction->address);
    print_string(page->to, instruction->text);
    if (begins_inlined) {
        enum { LONGEST_NAME = 60 };
        const char *name = instruction->inlined;
        /* The debug info names a template with all its arguments. */
        size_t length = strncmp(name, "operator", strlen("operator")) == 0
                            ? strnlen(name, LONGEST_NAME)
                            : strcspn(name, "<");
        int gap = INSTRUCTION_WIDTH - quantity_width(instruction->text);
        fprintf(page->to, "%*s  [inlined ", gap > 0 ? gap : 0, "");
        safe_text_print(page->to, (struct text){name, length});
        fputc(']', page->to);
    }
    end_row(page, instruction->cost.called);
}

static void print_part(struct page *page, const struct disassembly *part)
{
    const char *symbol = part->piece.symbol;
    fputc('\n', page->to);
    if (page->listing->parts.count > 1 || part->piece.is_clone) {
        char *brief = symbol_short_name(part->piece.full_name);
        print_string(page->to, brief ? brief : symbol);
        print_string(page->to,
                     brief ? symbol + symbol_length_without_clone(symbol, strlen(symbol)) : "");
        fputs(":\n", page->to);
        free(brief);
    }
    struct instruction previous = {0};
    for (uint32_t i = 0; i < part->instructions.count; i++) {
        const struct instruction *instruction = &part->instructions.at[i];
        bool begins_line = !places_are_equal(instruction->place, previous.place);
        if (begins_line && instruction->place.line > 0)
            print_line_above_code(page, instruction->place);
        print_instruction(page, instruction,
                          instruction->inlined &&
                              (begins_line || instruction->inlined != previous.inlined));
        previous = *instruction;
    }
}

static void print_lines_without_code(const struct page *page)
{
    const struct listing *listing = page->listing;
    const char *heading =
        listing->parts.count > 0 ? "\nlines that have no single place above:\n" : "\n";
    for (uint32_t i = 0; i < listing->lines.count; i++) {
        if (page->has_shown_cost[i])
            continue;
        fputs(heading, page->to);
        heading = "";
        print_source_line(page, listing->lines.at[i].place, listing->lines.at[i].cost);
    }
}

static void print_hottest_lines(const struct page *page)
{
    const struct listing *listing = page->listing;
    const uint64_t *costs = page->lines.costs;
    int room = HOTTEST_COUNT;
    fputs("\nhottest lines, by their share of the function's self cost:\n", page->to);
    for (int order = 0; order < HOTTEST_COUNT && is_hot_line(page, costs[order]); order++) {
        bool is_repeated = order > 0 && costs[order] == costs[order - 1];
        for (uint32_t i = 0; !is_repeated && i < listing->lines.count; i++)
            if (listing->lines.at[i].cost.self == costs[order] && room-- > 0)
                print_source_line(page, listing->lines.at[i].place, listing->lines.at[i].cost);
    }
}

static void print_figures(FILE *to, const struct report *report, uint32_t zone)
{
    const struct summary *summary = &report->whole.summary;
    const struct summary_zone *shown = &summary->zones.at[zone];
    const uint64_t costs[] = {shown->figures.self, shown->figures.total};
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        fprintf(to, "%s %s (%s)", i == 0 ? "self" : "    total",
                quantity_with_unit((double)costs[i], summary->measure.unit).text,
                summary_share(summary, costs[i]).text);
    if (summary->has_calls)
        fprintf(to, "    calls %s", quantity_count(shown->figures.calls).text);
    /* A time does not say by its unit which measure it is. */
    if (!summary->measure.unit[0] && !summary_has_calls_in_detail(summary))
        fprintf(to, "    event %s", summary->measure.name);
    if (summary_has_calls_in_detail(summary) && shown->single.p50 != NO_FIGURE &&
        shown->single.p99 != NO_FIGURE)
        fprintf(to, "    p50 %s    p99 %s", summary_cost(summary, shown->single.p50).text,
                summary_cost(summary, shown->single.p99).text);
    fputc('\n', to);
    for (uint32_t i = 0; i < report->notices.count; i++) {
        report_print_notice(to, &report->notices.at[i]);
        fputc('\n', to);
    }
}

/* Without a profile, `summary` is NULL. */
static void print_heading(FILE *to, const struct listing *listing, const struct summary *summary,
                          uint32_t zone)
{
    char *brief = NULL;
    if (strlen(listing->full_name) > LONGEST_SOURCE_LINE)
        brief = summary ? zone_label(summary->labels, summary->zones.at[zone].id)
                        : symbol_short_name(listing->full_name);
    print_string(to, brief ? brief : listing->full_name);
    free(brief);
    fputc('\n', to);
    if (listing->definition.line > 0) {
        print_string(to, listing->files.at[listing->definition.file].path);
        fprintf(to, ":%" PRIu32 "    ", listing->definition.line);
    }
    if (listing->code.path) {
        fputs("in ", to);
        print_string(to, listing->code.path);
        fputc('\n', to);
    }
}

static void print_notes(FILE *to, const struct listing *listing)
{
    for (uint32_t i = 0; i < listing->note_count; i++) {
        fputs("note: ", to);
        print_string(to, listing->notes[i].cause);
        fputs(listing->notes[i].advice[0] ? " " : "", to);
        print_string(to, listing->notes[i].advice);
        fputc('\n', to);
    }
}

bool listing_report_write(FILE *to, const struct listing *listing, const struct report *report,
                          uint32_t zone)
{
    struct page page = {.to = to,
                        .listing = listing,
                        .shows_time = report && !profile_unit(report->profile)[0],
                        .has_shown_cost = calloc((size_t)listing->lines.count + 1, sizeof(bool))};
    if (!page.has_shown_cost)
        return false;
    for (uint32_t i = 0; i < listing->lines.count; i++)
        rank(&page.lines, listing->lines.at[i].cost.self);
    for (uint32_t i = 0; i < listing->parts.count; i++)
        for (uint32_t at = 0; at < listing->parts.at[i].instructions.count; at++)
            rank(&page.instructions, listing->parts.at[i].instructions.at[at].cost.self);
    uint64_t largest = larger_of(page.lines.costs[0], page.instructions.costs[0]);
    page.cost_width = largest && page.shows_time ? (int)strlen("1.23 ms")
                                                 : quantity_width(show_cost(&page, largest).text);
    print_heading(to, listing, report ? &report->whole.summary : NULL, zone);
    if (report)
        print_figures(to, report, zone);
    print_notes(to, listing);
    if (page.lines.costs[0] > 0 && listing->parts.count > 0)
        print_hottest_lines(&page);
    for (uint32_t i = 0; i < listing->parts.count; i++)
        print_part(&page, &listing->parts.at[i]);
    print_lines_without_code(&page);
    free(page.has_shown_cost);
    return true;
}
