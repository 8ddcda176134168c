/* A report as GitHub-flavoured Markdown. */
#include "formats/formats.h"
#include "formats/hooks_advice.h"
#include "formats/ranks_report.h"
#include "view/columns.h"
#include "view/text_report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct escaper {
    FILE *to;
    bool is_at_line_start; /* only spaces and digits have followed a line break */
};

/* GitHub makes links of addresses, and would then show the escapes inside them. */
static bool would_start_link(const char *text, size_t at, size_t size)
{
    return (size - at >= 3 && memcmp(text + at, "://", 3) == 0) ||
           (at >= 3 && memcmp(text + at - 3, "www.", 4) == 0);
}

/* A list's item, or the line under a heading. */
static bool would_start_block(const char *text, size_t at, size_t size)
{
    return strchr("-+=", text[at]) ||
           (strchr(".)", text[at]) && (at + 1 == size || isspace((unsigned char)text[at + 1])));
}

static bool needs_backslash(const char *text, size_t at, size_t size)
{
    /* Inside a word an underscore means nothing, and C names are full of them. */
    if (text[at] == '_')
        return at == 0 || at + 1 == size || !isalnum((unsigned char)text[at - 1]) ||
               !isalnum((unsigned char)text[at + 1]);
    return strchr("\\`*[]|~$#", text[at]) || would_start_link(text, at, size);
}

static ssize_t write_escaped(void *cookie, const char *text, size_t size)
{
    struct escaper *escaper = cookie;
    FILE *to = escaper->to;
    for (size_t at = 0; at < size; at++) {
        const char *entity = text[at] == '<'   ? "&lt;"
                             : text[at] == '>' ? "&gt;"
                             : text[at] == '&' ? "&amp;"
                                               : NULL;
        if (entity)
            fputs(entity, to);
        else if (text[at] == '\n')
            fputs("  \n", to);
        else if (needs_backslash(text, at, size) ||
                 (escaper->is_at_line_start && would_start_block(text, at, size)))
            fprintf(to, "\\%c", text[at]);
        else
            putc_unlocked(text[at], to);
        escaper->is_at_line_start =
            text[at] == '\n' || (escaper->is_at_line_start && strchr(" 0123456789", text[at]));
    }
    return (ssize_t)size;
}

static int close_escaper(void *escaper)
{
    free(escaper);
    return 0;
}

FILE *markdown_open_escaped(FILE *to)
{
    const cookie_io_functions_t functions = {.write = write_escaped, .close = close_escaper};
    struct escaper *escaper = malloc(sizeof *escaper);
    FILE *escaped = escaper ? fopencookie(escaper, "w", functions) : NULL;
    if (!escaped) {
        free(escaper);
        return NULL;
    }
    *escaper = (struct escaper){to, false};
    setvbuf(escaped, NULL, _IONBF, 0);
    return escaped;
}

static bool write_table(FILE *to, FILE *escaped, const struct report_table *table)
{
    enum { DEEPEST_INDENT = 32 };
    struct table_layout layout = columns_lay_out(&table->summary, &table->rows);
    for (size_t at = 0; at < layout.count; at++)
        fprintf(to, "| %s ", layout.columns[at]->header);
    fputs("| zone |\n", to);
    for (size_t at = 0; at < layout.count; at++)
        fputs("| ---: ", to);
    fputs("| :--- |\n", to);
    for (uint32_t i = 0; i < table->rows.list.count; i++) {
        const struct row *row = &table->rows.list.at[i];
        char *label = columns_label(&table->summary, row);
        if (!label)
            return false;
        fputs("| ", to);
        for (size_t at = 0; at < layout.count; at++) {
            fputs(column_text(layout.columns[at], &table->summary, row).text, to);
            fputs(" | ", to);
        }
        for (uint32_t level = 0; level < row->indent && level < DEEPEST_INDENT; level++)
            fputs("&emsp;", to);
        fputs(label, escaped);
        fputs(" |\n", to);
        free(label);
    }
    if (table->rows.left_out > 0)
        fprintf(to, "\n… and %s more\n", quantity_count(table->rows.left_out).text);
    return true;
}

static void write_counters(FILE *to, FILE *escaped, const struct report *report)
{
    for (uint32_t i = 0; i < report->counters.count; i++) {
        const struct profile_counter *counter = &report->counters.at[i];
        fputs(i == 0 ? "\n| last | min | max | counter |\n| ---: | ---: | ---: | :--- |\n" : "",
              to);
        fprintf(to, "| %s | %s | %s | ", quantity_number(counter->values.last).text,
                quantity_number(counter->values.min).text,
                quantity_number(counter->values.max).text);
        safe_text_print(escaped, report->profile->texts.at[counter->name]);
        fputs(" |\n", to);
    }
}

bool markdown_report_write(FILE *to, const struct report *report)
{
    FILE *escaped = markdown_open_escaped(to);
    if (!escaped)
        return false;
    uint32_t count;
    const struct report_table *tables = report_tables(report, &count);
    bool succeeded = true;
    fputs("### ", to);
    report_print_title(escaped, report);
    fputc('\n', to);
    for (uint32_t i = 0; succeeded && i < count; i++) {
        if (tables[i].rows.list.count == 0)
            continue;
        fputc('\n', to);
        if (tables[i].thread) {
            fputs("#### ", to);
            report_print_thread_title(escaped, report->profile, tables[i].thread);
            fputs("\n\n", to);
        }
        succeeded = write_table(to, escaped, &tables[i]);
    }
    succeeded = succeeded && ranks_write_table(to, report, true);
    write_counters(to, escaped, report);
    text_report_write_state(escaped, report);
    succeeded = succeeded && hooks_advice_write(escaped, report);
    for (uint32_t i = 0; i < report->notices.count; i++) {
        fputs("\n> **Warning:** ", to);
        report_print_notice(escaped, &report->notices.at[i]);
        fputc('\n', to);
    }
    fclose(escaped);
    return succeeded;
}
