/* The table of a comparison for the page: the rows, intervals and verdicts of `lapse diff`. */
#include "formats/diff_report.h"
#include "formats/web/documents.h"

#include <math.h>
#include <stdlib.h>

enum part { PART_BEFORE, PART_AFTER, PART_AMOUNT, PART_PERCENT, PARTS };

static const struct {
    const char *key_end, *title_start, *help;
    int gives_way[COMPARED_FIGURES];
} parts[PARTS] = {
    [PART_BEFORE] = {"-before", "", "before the change", {0}},
    [PART_AFTER] = {"", "", "after the change", {2, 6, 4, 10}},
    [PART_AMOUNT] = {"-change", "Δ ", "after, less before", {3, 9, 8, 12}},
    [PART_PERCENT] = {"-growth", "", "the change as a share of before", {0, 7, 5, 11}},
};

static double value_of(const struct diff_row *row, enum compared_figure figure, enum part part)
{
    const struct change *change = &row->changes[figure];
    uint32_t side = part == PART_BEFORE ? SIDE_BEFORE : SIDE_AFTER;
    if (part == PART_BEFORE || part == PART_AFTER)
        return row->is_on[side] ? change->typical[side] : NAN;
    return part == PART_AMOUNT ? change_amount(change)
                               : change_percent(change, change_amount(change));
}

static void write_column(struct json *json, const struct diff *diff, enum compared_figure figure,
                         enum part part)
{
    static const enum cell_kind kinds[COMPARED_FIGURES] = {CELL_COST, CELL_COST, CELL_COUNT,
                                                           CELL_RATE};
    char key[32];
    char title[32];
    snprintf(key, sizeof key, "%s%s", diff_figure_names[figure], parts[part].key_end);
    snprintf(title, sizeof title, "%s%s", parts[part].title_start,
             part == PART_PERCENT ? "change" : diff_figure_title(diff, figure));
    const struct column column = {.key = key,
                                  .header = title,
                                  .help = parts[part].help,
                                  .kind = kinds[figure],
                                  .places = part == PART_BEFORE ? 0 : IN_TABLES,
                                  .gives_way = parts[part].gives_way[figure]};
    web_open_column(json, &column, diff->measure.unit);
    json_boolean(json, "isChange", part >= PART_AMOUNT);
    json_boolean(json, "isMoreBetter", figure == COMPARED_BANDWIDTH);
    for (uint32_t i = 0; json_next_value(json, "values", i, diff->rows.count); i++)
        json_real(json, NULL, value_of(&diff->rows.at[i], figure, part));
    for (uint32_t i = 0;
         part == PART_PERCENT && json_next_value(json, "texts", i, diff->rows.count); i++)
        json_string(json, NULL, diff_change_text(&diff->rows.at[i], figure).text);
    json_close_object(json);
}

static void write_verdicts(struct json *json, const struct diff *diff)
{
    static const struct column column = {.key = "verdict",
                                         .header = "verdict",
                                         .help = "whether the change is more than noise",
                                         .kind = CELL_COUNT,
                                         .places = IN_TABLES,
                                         .gives_way = 1};
    /* For sorting: the worst news first. */
    static const uint64_t ranks[] = {
        [VERDICT_SLOWER] = 6,  [VERDICT_NEW] = 5,   [VERDICT_FASTER] = 4, [VERDICT_VANISHED] = 3,
        [VERDICT_UNKNOWN] = 2, [VERDICT_NOISE] = 1, [VERDICT_SAME] = 0};
    web_open_column(json, &column, "");
    for (uint32_t i = 0; json_next_value(json, "values", i, diff->rows.count); i++)
        json_number(json, NULL, ranks[diff->rows.at[i].verdict]);
    for (uint32_t i = 0; json_next_value(json, "texts", i, diff->rows.count); i++)
        json_string(json, NULL, diff_verdict_text(&diff->rows.at[i]));
    json_close_object(json);
}

static void write_table(struct json *json, const struct diff_report *report)
{
    const struct diff *diff = report->diff;
    json_open_object(json, "zones");
    for (uint32_t i = 0; json_next_value(json, "zone", i, diff->rows.count); i++)
        json_number(json, NULL, (uint64_t)diff->rows.at[i].zone + 1);
    json_open_array(json, "columns");
    for (enum compared_figure figure = 0, end = diff_figures_shown(report); figure < end; figure++)
        for (enum part part = 0; part < PARTS; part++)
            write_column(json, diff, figure, part);
    write_verdicts(json, diff);
    json_close_array(json);
    json_close_object(json);
}

/* A line each. */
static void write_words(struct json *json, const struct diff_report *report)
{
    char *words = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&words, &size);
    if (to) {
        diff_write_title(to, report);
        diff_write_meaning_of_margin(to, report->diff, "\n");
        fclose(to);
    }
    json_take_string(json, "words", words);
}

void web_write_comparison(struct json *json, const struct web_subject *subject,
                          const struct comparison *comparison)
{
    const struct diff *diff = &comparison->diff;
    const char *const *sources = subject->baseline->sources;
    const struct diff_report report = {diff, {sources[SIDE_BEFORE], sources[SIDE_AFTER]}, NULL, 0};
    write_table(json, &report);
    json_open_object(json, "comparison");
    write_words(json, &report);
    for (uint32_t side = 0; json_next_value(json, "wholes", side, SIDES); side++)
        json_real(json, NULL, diff->whole.typical[side]);
    json_boolean(json, "isWholeWithinNoise",
                 diff->whole.margin > 0 && fabs(change_amount(&diff->whole)) <= diff->whole.margin);
    json_open_array(json, "zonesOnEdges");
    for (uint32_t i = 0; i < diff->rows.count; i++)
        if (diff->rows.at[i].count == COUNT_ON_EDGES)
            json_number(json, NULL, (uint64_t)diff->rows.at[i].zone + 1);
    json_close_array(json);
    json_close_object(json);
}
