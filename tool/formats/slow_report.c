/* Each kept slow call with its label, and what happened inside it. */
#include "analysis/slow_call.h"
#include "formats/json.h"
#include "formats/report_parts.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LABELS_INSIDE = 5 };

static const struct profile_process *process_of(const struct report *report,
                                                const struct slow_call *call)
{
    return &report->profile->processes.at[call->thread->process];
}

/* --top counts the calls only in their own view. */
static uint32_t calls_shown(const struct report *report)
{
    uint32_t limit = report->options.is_of_slow_calls ? report->options.query.limit : 0;
    return limit > 0 && limit < report->slow_calls.count ? limit : report->slow_calls.count;
}

/* The table must be freed either way. It has no rows yet. */
static bool start_table(struct report_table *table, const struct report *report,
                        const struct slow_call *call)
{
    *table = (struct report_table){.thread = call->thread};
    bool succeeded = slow_call_summarise(&table->summary, report->profile, process_of(report, call),
                                         call->timeline);
    table->summary.labels = &report->labels;
    return succeeded;
}

/* The tree begins at the call, not at the zones that were open around it. */
static bool build_tree(struct report_table *table, const struct slow_call *call)
{
    bool *chosen = calloc(table->summary.profile->zones.count, sizeof *chosen);
    if (!chosen)
        return false;
    chosen[call->zone] = true;
    bool succeeded = rows_build(&table->rows, &table->summary,
                                &(struct row_query){.view = VIEW_TREE, .chosen = chosen});
    free(chosen);
    return succeeded;
}

static bool print_call(FILE *to, const struct report *report, const struct slow_call *call,
                       uint32_t index)
{
    const struct profile_process *process = process_of(report, call);
    const struct span *span = &call->timeline->spans.at[index];
    char *name = zone_label(&report->labels, profile_zone_of_step(call->thread, span->step));
    if (!name)
        return false;
    fputs(name, to);
    label_print(to, timeline_label(call->timeline, index));
    fprintf(
        to, "  took %s, began at %s",
        quantity_with_unit((double)profile_ticks_to_ns(process, span->ticks), process->facts.unit)
            .text,
        quantity_with_unit((double)profile_ticks_to_ns(process, span->start_ticks),
                           process->facts.unit)
            .text);
    free(name);
    return true;
}

/* The longest of the calls inside that have labels. Returns how many it has put in `found`. */
static uint32_t find_labels_inside(const struct profile_timeline *timeline,
                                   uint32_t found[MOST_LABELS_INSIDE])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i + 1 < timeline->spans.count; i++) {
        if (!timeline_label(timeline, i))
            continue;
        uint32_t place = count;
        for (;
             place > 0 && timeline->spans.at[found[place - 1]].ticks < timeline->spans.at[i].ticks;
             place--)
            if (place < MOST_LABELS_INSIDE)
                found[place] = found[place - 1];
        if (place < MOST_LABELS_INSIDE)
            found[place] = i;
        count += count < MOST_LABELS_INSIDE;
    }
    return count;
}

static bool print_labels_inside(FILE *to, const struct report *report, const struct slow_call *call)
{
    uint32_t found[MOST_LABELS_INSIDE];
    uint32_t count = find_labels_inside(call->timeline, found);
    for (uint32_t i = 0; i < count; i++) {
        fputs(i == 0 ? "\nthe longest calls inside it that have labels:\n  " : "  ", to);
        if (!print_call(to, report, call, found[i]))
            return false;
        fputc('\n', to);
    }
    return true;
}

static bool write_call(struct sheet sheet, const struct report *report,
                       const struct slow_call *call)
{
    struct report_table table;
    bool succeeded = start_table(&table, report, call) && build_tree(&table, call);
    fputs(sheet_is_markdown(sheet) ? "\n#### " : "\n", sheet.markup);
    succeeded = succeeded && print_call(sheet.words, report, call, call->timeline->spans.count - 1);
    report_print_whose(sheet.words, report->profile, call->thread);
    fputs(sheet_is_markdown(sheet) ? "\n\n" : "\n", sheet.markup);
    succeeded = succeeded && text_report_write_table(sheet, report, &table) &&
                print_labels_inside(sheet.words, report, call);
    if (call->timeline->is_cut)
        fputs("\nIts first calls no longer fitted, so their time counts as that of the calls "
              "around them. Raise LAPSE_TIMELINE.\n",
              sheet.words);
    report_free_table(&table);
    return succeeded;
}

bool slow_calls_write(struct sheet sheet, const struct report *report)
{
    uint32_t count = calls_shown(report);
    text_report_write_title(sheet, report);
    if (count == 0)
        fputs("\nNo slow call was kept. Say what is slow with `lapse run --slow NAME=DURATION`, or "
              "with\n"
              "`lapse ctl PID slow NAME=DURATION` while the program runs.\n",
              sheet.words);
    for (uint32_t i = 0; i < count; i++)
        if (!write_call(sheet, report, &report->slow_calls.at[i]))
            return false;
    if (count < report->slow_calls.count)
        fprintf(sheet.words, "\n… and %s more\n",
                quantity_count(report->slow_calls.count - count).text);
    return true;
}

bool slow_calls_write_csv(FILE *to, const struct report *report)
{
    bool succeeded = true;
    fputs("name,start,duration,unit,pid,tid,text,value\n", to);
    for (uint32_t i = 0; succeeded && i < calls_shown(report); i++) {
        const struct slow_call *call = &report->slow_calls.at[i];
        const struct profile_process *process = process_of(report, call);
        char digits[24] = "";
        succeeded = csv_write_text(to, profile_zone_name(report->profile, call->zone));
        fprintf(to, ",%" PRIu64 ",%" PRIu64 ",%s,%u,%u,", call->start_ns, call->ns,
                quantity_unit_name(process->facts.unit), process->facts.pid, call->thread->tid);
        succeeded &= !label_text(call->label).bytes || csv_write_text(to, label_text(call->label));
        if (label_has_value(call->label))
            label_format_value(call->label, digits);
        fprintf(to, ",%s\n", digits);
    }
    report_warn_of_notices(report);
    return succeeded;
}

static void write_rows_json(struct json *json, const char *key, const struct report_table *table)
{
    for (uint32_t i = 0; json_next_object(json, key, i, table->rows.list.count); i++) {
        const struct row *row = &table->rows.list.at[i];
        if (row->role == ROW_PATH)
            json_number(json, "depth", row->indent);
        json_text(json, "name", summary_zone_name(&table->summary, row->zone));
        json_figure(json, "calls", table->summary.has_calls ? row->figures.calls : NO_FIGURE);
        json_number(json, "self", row->figures.self);
        json_number(json, "total", row->figures.total);
    }
}

static void write_inside_json(struct json *json, const struct report *report,
                              const struct slow_call *call)
{
    struct report_table table;
    bool succeeded =
        start_table(&table, report, call) &&
        rows_build(&table.rows, &table.summary, &(struct row_query){.view = VIEW_FLAT});
    write_rows_json(json, "zones", &table);
    if (succeeded && report->options.is_of_slow_calls) {
        succeeded = build_tree(&table, call);
        write_rows_json(json, "tree", &table);
    }
    json->failed |= !succeeded;
    report_free_table(&table);
}

void slow_calls_write_json(struct json *json, const struct report *report)
{
    for (uint32_t i = 0; json_next_object(json, "slow_calls", i, calls_shown(report)); i++) {
        const struct slow_call *call = &report->slow_calls.at[i];
        json_text(json, "name", profile_zone_name(report->profile, call->zone));
        json_number(json, "start", call->start_ns);
        json_number(json, "duration", call->ns);
        json_number(json, "pid", process_of(report, call)->facts.pid);
        json_number(json, "tid", call->thread->tid);
        json_label(json, call->label);
        write_inside_json(json, report, call);
    }
}
