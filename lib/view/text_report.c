#include "view/text_report.h"

#include "os/os.h"
#include "view/columns.h"
#include "view/notes.h"

#include <stdlib.h>
#include <string.h>

#define STYLE_BOLD "\033[1m"
#define STYLE_DIM "\033[2m"
#define STYLE_YELLOW "\033[33m"
#define STYLE_PLAIN "\033[0m"

enum { OPEN_WIDTH = 8 };

static void set_style(FILE *to, bool has_colour, const char *style)
{
    if (has_colour)
        fputs(style, to);
}

bool text_report_write_table(struct sheet sheet, const struct report *report,
                             const struct report_table *table)
{
    const struct rows *rows = &table->rows;
    struct table_layout layout = columns_lay_out(&table->summary, rows);
    set_style(sheet.markup, report->options.colour, STYLE_DIM);
    for (size_t at = 0; at < layout.count; at++)
        sheet_cell(sheet, layout.columns[at]->header, layout.widths[at]);
    sheet_end_header(sheet, layout.count, "zone");
    set_style(sheet.markup, report->options.colour, STYLE_PLAIN);
    for (uint32_t i = 0; i < rows->list.count; i++) {
        const struct row *row = &rows->list.at[i];
        bool is_centre = report->options.query.view == VIEW_GRAPH && row->role == ROW_ZONE;
        char *label = columns_label_in_table(&table->summary, row);
        if (!label)
            return false;
        if (i > 0 && row->role == ROW_CALLER && row[-1].role != ROW_CALLER &&
            !sheet_is_markdown(sheet))
            fputc('\n', sheet.markup);
        set_style(sheet.markup, report->options.colour, is_centre ? STYLE_BOLD : "");
        for (size_t at = 0; at < layout.count; at++)
            sheet_cell(sheet, column_text(layout.columns[at], &table->summary, row).text,
                       layout.widths[at]);
        sheet_name(sheet, row->indent, label);
        set_style(sheet.markup, report->options.colour, is_centre ? STYLE_PLAIN : "");
        free(label);
    }
    if (rows->left_out > 0)
        fprintf(sheet.markup, "%s… and %s more\n", sheet_is_markdown(sheet) ? "\n" : "  ",
                quantity_count(rows->left_out).text);
    return true;
}

static void print_open_zone(FILE *to, const struct report *report,
                            const struct profile_thread *thread,
                            const struct profile_open_zone *zone, uint32_t indent)
{
    const struct profile_process *process = &report->profile->processes.at[thread->process];
    double open = (double)profile_ticks_to_ns(process, zone->open_ticks);
    char *name = zone_label(&report->labels, profile_zone_of_step(thread, zone->step));
    sheet_cell((struct sheet){to, to}, quantity_cost(open, process->facts.unit).text, OPEN_WIDTH);
    fprintf(to, "  %*s%s", 2 * (int)indent, "", name ? name : "?");
    label_print(to, label_in(&thread->labels, zone->label));
    fputc('\n', to);
    free(name);
}

/* Of a deep stack it shows both ends, and some of the calls between them that have labels. */
static void print_open_zones(FILE *to, const struct report *report,
                             const struct profile_thread *thread)
{
    const struct profile *profile = report->profile;
    enum { SHOWN_AT_EACH_END = 10, MOST_BETWEEN = 10 };
    const struct profile_process *process = &profile->processes.at[thread->process];
    fputs("\nopen in ", to);
    /* In a pool's record, the open zones are those of the one thread that has it now. */
    struct profile_thread current = *thread;
    current.thread_count = 1;
    report_print_thread_title(to, profile, &current);
    fprintf(to, ", and for how %s%s:\n", process->facts.unit[0] ? "many " : "long",
            process->facts.unit);
    for (uint32_t i = 0, indent = 0, skipped = 0, between = 0; i < thread->open.count; i++) {
        bool is_between = thread->open.count > 2 * SHOWN_AT_EACH_END + 1 &&
                          i >= SHOWN_AT_EACH_END && i < thread->open.count - SHOWN_AT_EACH_END;
        if (is_between && (thread->open.at[i].label == 0 || between++ >= MOST_BETWEEN)) {
            skipped++;
            continue;
        }
        if (skipped > 0)
            fprintf(to, "  %*s  %*s… %s more\n", OPEN_WIDTH, "", 2 * (int)indent, "",
                    quantity_count(skipped).text);
        skipped = 0;
        print_open_zone(to, report, thread, &thread->open.at[i], indent++);
    }
}

static void print_process_end(FILE *to, const struct profile *profile,
                              const struct profile_process *process)
{
    fputc('\n', to);
    if (process->launch.has_rank)
        fprintf(to, "rank %u, ", process->launch.rank);
    fprintf(to, "process %u (", process->facts.pid);
    safe_text_print(to, text_of_string(profile->texts.at[process->command].bytes));
    if (process->state == PROCESS_KILLED)
        fprintf(to, ") was killed by signal %u (%s)\n", process->end_signal,
                os_signal_text((int)process->end_signal));
    else if (process->state == PROCESS_RUNNING)
        fputs(") was still running\n", to);
    else
        fputs(") called _exit or exec, or was killed\n", to);
}

static void print_counters(struct sheet sheet, const struct report *report)
{
    enum { VALUE_WIDTH = 11 };
    static const char *const headers[] = {"last", "min", "max"};
    /* The only counter of a sampled run is its memory, which has a part of its own. */
    if (report->counters.count == 0 || !process_has_clock(report->profile->processes.at))
        return;
    fputc('\n', sheet.markup);
    for (size_t at = 0; at < COUNT_OF(headers); at++)
        sheet_cell(sheet, headers[at], VALUE_WIDTH);
    sheet_end_header(sheet, COUNT_OF(headers), "counter");
    for (uint32_t i = 0; i < report->counters.count; i++) {
        const struct profile_counter *counter = &report->counters.at[i];
        char *name = safe_text(report->profile->texts.at[counter->name], KEEP_NO_CONTROLS);
        sheet_cell(sheet, quantity_of_counter(counter->values.last).text, VALUE_WIDTH);
        sheet_cell(sheet, quantity_of_counter(counter->values.min).text, VALUE_WIDTH);
        sheet_cell(sheet, quantity_of_counter(counter->values.max).text, VALUE_WIDTH);
        sheet_name(sheet, 0, name ? name : "?");
        free(name);
    }
}

static void print_frame_count(FILE *to, uint64_t count, const char *set)
{
    fprintf(to, "%s frame%s%s", quantity_count(count).text, count == 1 ? "" : "s",
            set ? " of \"" : "");
    safe_text_print(to, text_of_string(set ? set : ""));
    fputs(set ? "\"" : "", to);
}

static void print_frame_overview(FILE *to, const struct report *report, const char *unit)
{
    const struct frame_overview *frames = &report->frames;
    if (frames->kept == 0)
        return;
    fputc('\n', to);
    print_frame_count(to, frames->count, report->profile->frame_set);
    if (frames->kept < frames->count)
        fprintf(to, "; of the last %s", quantity_count(frames->kept).text);
    fprintf(to, ": %s on average, and %s the slowest (--frame %u)\n",
            quantity_with_unit((double)frames->mean_ns, unit).text,
            quantity_with_unit((double)frames->slowest_ns, unit).text, frames->slowest_ago);
}

static void print_frame_sets(FILE *to, const struct report *report, const char *unit)
{
    for (uint32_t i = 0; !report->profile->frame_set && i < report->frame_sets.count; i++) {
        const struct named_frames *set = &report->frame_sets.at[i];
        fputs(i == 0 ? "\nnamed frames, which --frames NAME chooses:\n  " : "  ", to);
        print_frame_count(to, set->count, report->profile->texts.at[set->name].bytes);
        fprintf(to, ": %s on average, and %s the slowest\n",
                quantity_with_unit((double)set->total_ns / (double)set->count, unit).text,
                quantity_with_unit((double)set->slowest_ns, unit).text);
    }
}

static void print_slow_calls(FILE *to, const struct report *report)
{
    enum { MOST_SHOWN = 8, WIDTH = 10 };
    const char *unit = profile_clock_unit(report->profile);
    for (uint32_t i = 0; i < report->slow_calls.count && i < MOST_SHOWN; i++) {
        const struct slow_call *call = &report->slow_calls.at[i];
        if (i == 0)
            fprintf(to,
                    "\nslow calls, which --view slow shows from the inside:\n  %*s  %*s  zone\n",
                    WIDTH, "took", WIDTH, "began at");
        char *label = zone_label(&report->labels, call->zone);
        sheet_cell((struct sheet){to, to}, quantity_cost((double)call->ns, unit).text, WIDTH);
        sheet_cell((struct sheet){to, to}, quantity_cost((double)call->start_ns, unit).text, WIDTH);
        fprintf(to, "  %s", label ? label : "?");
        free(label);
        label_print(to, call->label);
        report_print_whose(to, report->profile, call->thread);
        fputc('\n', to);
    }
    if (report->slow_calls.count > MOST_SHOWN)
        fprintf(to, "  … and %s more\n",
                quantity_count(report->slow_calls.count - MOST_SHOWN).text);
}

/* Returns the count of notes, which goes on past the limit. */
static uint64_t print_process_notes(FILE *to, const struct report *report,
                                    const struct profile_process *process, uint64_t count,
                                    uint64_t limit)
{
    const struct profile *profile = report->profile;
    bool is_notable = process->state != PROCESS_EXITED &&
                      (process->state != PROCESS_RUNNING || profile->processes.count > 1);
    if (is_notable && count++ < limit)
        print_process_end(to, profile, process);
    for (uint32_t i = process->first_thread; i < process->first_thread + process->thread_count; i++)
        if (profile->threads.at[i].open.count > 0 && count++ < limit)
            print_open_zones(to, report, &profile->threads.at[i]);
    return count;
}

/* The limit on rows limits these too, so the processes that were killed come first. */
static void print_ends_and_open_zones(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t limit = report->options.query.limit ? report->options.query.limit : UINT64_MAX;
    uint64_t count = 0;
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].state == PROCESS_KILLED)
            count = print_process_notes(to, report, &profile->processes.at[i], count, limit);
    for (uint32_t i = 0; i < profile->processes.count; i++)
        if (profile->processes.at[i].state != PROCESS_KILLED)
            count = print_process_notes(to, report, &profile->processes.at[i], count, limit);
    if (count > limit)
        fprintf(to, "\n… and %s more such note%s\n", quantity_count(count - limit).text,
                count - limit == 1 ? "" : "s");
}

/* A function that is named by its address alone does not tell where its symbols are missing. */
static void print_binaries_without_symbols(FILE *to, const struct report *report)
{
    enum { MOST_SHOWN = 4, LEAST_PERCENT = 5 };
    const struct summary *summary = &report->whole.summary;
    uint64_t least = summary->nodes.at[0].figures.total / 100 * LEAST_PERCENT;
    uint32_t shown[MOST_SHOWN];
    uint32_t count = 0;
    for (uint32_t at = 1; at < summary->zones.count && count < MOST_SHOWN; at++) {
        uint32_t module = report->profile->zones.at[summary->zones.at[at].id].module;
        bool is_new = module != NO_INDEX && summary->zones.at[at].figures.self > least &&
                      strncmp(summary_zone_name(summary, at).bytes, "0x", 2) == 0;
        for (uint32_t i = 0; i < count; i++)
            is_new &= shown[i] != module;
        if (!is_new)
            continue;
        fputs(count == 0 ? "\nfunctions shown by address need the debug symbols of:\n  " : "  ",
              to);
        safe_text_print(to, text_of_string(report->profile->texts.at[module].bytes));
        fputc('\n', to);
        shown[count++] = module;
    }
}

static void print_own_cost(FILE *to, const struct summary *summary, const char *unit)
{
    /* Frames know only what was measured. */
    uint64_t own = summary->own_cost == NO_FIGURE ? summary->left_out : summary->own_cost;
    uint64_t in_zones = summary->nodes.at[0].figures.total;
    if (own == 0 || summary->profile->is_corrected)
        return;
    fprintf(to, "\nlapse's own cost: %s%s", own == summary->left_out ? "" : "about ",
            quantity_with_unit(summary_value(summary, own), unit).text);
    if (summary->left_out == 0)
        fprintf(to, ", %s of the %s in zones\n", quantity_share((double)own, (double)in_zones).text,
                unit[0] ? unit : "time");
    else if (own == summary->left_out)
        fputs(", measured and left out of these figures\n", to);
    else
        fprintf(to, ", of which %s was measured and is left out of these figures\n",
                quantity_share((double)summary->left_out, (double)own).text);
}

/* No part begins with an indent, which Markdown would take for code. */
static void print_state(FILE *to, const struct report *report)
{
    const struct summary *summary = &report->whole.summary;
    const char *unit = profile_clock_unit(report->profile);
    print_frame_overview(to, report, unit);
    print_frame_sets(to, report, unit);
    if (!report->options.is_of_slow_calls)
        print_slow_calls(to, report);
    print_ends_and_open_zones(to, report);
    print_binaries_without_symbols(to, report);
    print_own_cost(to, summary, unit);
}

void text_report_write_title(struct sheet sheet, const struct report *report)
{
    fputs(sheet_is_markdown(sheet) ? "### " : "", sheet.markup);
    set_style(sheet.markup, report->options.colour, STYLE_BOLD);
    report_print_title(sheet.words, report);
    set_style(sheet.markup, report->options.colour, STYLE_PLAIN);
    fputc('\n', sheet.markup);
}

bool text_report_write_tables(struct sheet sheet, const struct report *report)
{
    bool is_markdown = sheet_is_markdown(sheet);
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    text_report_write_title(sheet, report);
    for (uint32_t i = 0; i < count; i++) {
        if (tables[i].rows.list.count == 0)
            continue;
        fputs(is_markdown && tables[i].thread ? "\n#### " : "\n", sheet.markup);
        if (tables[i].thread) {
            report_print_thread_title(sheet.words, report->profile, tables[i].thread);
            fputs(is_markdown ? "\n\n" : "\n", sheet.markup);
        }
        if (!text_report_write_table(sheet, report, &tables[i]))
            return false;
    }
    return true;
}

void text_report_write_notices(struct sheet sheet, const notice_list *notices, bool has_colour)
{
    for (uint32_t i = 0; i < notices->count; i++) {
        fputs(i == 0 || sheet_is_markdown(sheet) ? "\n" : "", sheet.markup);
        set_style(sheet.markup, has_colour, STYLE_YELLOW);
        fputs(notice_heading(&notices->at[i], sheet_is_markdown(sheet)), sheet.markup);
        set_style(sheet.markup, has_colour, STYLE_PLAIN);
        report_print_notice(sheet.words, &notices->at[i]);
        fputc('\n', sheet.markup);
    }
}

void text_report_write_rest(struct sheet sheet, const struct report *report)
{
    print_counters(sheet, report);
    print_state(sheet.words, report);
    text_report_write_notices(sheet, &report->notices, report->options.colour);
}

bool text_report_write(FILE *to, const struct report *report)
{
    bool succeeded = text_report_write_tables((struct sheet){to, to}, report);
    text_report_write_rest((struct sheet){to, to}, report);
    return succeeded;
}
