#include "view/sheet.h"

#include "profile/arithmetic.h"
#include "text/quantity.h"

#include <string.h>

static void print_spaces(FILE *to, size_t count)
{
    static const char spaces[] = "                                ";
    for (size_t part; (part = (size_t)smaller_of(count, sizeof spaces - 1)) > 0; count -= part)
        fwrite(spaces, 1, part, to);
}

void sheet_cell(struct sheet sheet, const char *text, int width)
{
    if (sheet_is_markdown(sheet)) {
        fputs("| ", sheet.markup);
        fputs(text, sheet.words);
        fputc(' ', sheet.markup);
        return;
    }
    char padded[64];
    int padding = width - quantity_width(text);
    size_t spaces = 2 + (padding > 0 ? (size_t)padding : 0);
    size_t length = strlen(text);
    if (spaces + length >= sizeof padded) {
        fprintf(sheet.markup, "%*s%s", (int)spaces, "", text);
        return;
    }
    /* Calls to stdio are much of a long report's time, so this is one. */
    memset(padded, ' ', spaces);
    memcpy(padded + spaces, text, length + 1);
    fwrite(padded, 1, spaces + length, sheet.markup);
}

/* A very deep row states its depth, so that the report's size stays in step with its rows. */
void sheet_name(struct sheet sheet, uint32_t indent, const char *name)
{
    enum { DEEPEST_INDENT = 32 };
    fputs(sheet_is_markdown(sheet) ? "| " : "  ", sheet.markup);
    size_t levels = (size_t)smaller_of(indent, DEEPEST_INDENT);
    for (; sheet_is_markdown(sheet) && levels > 0; levels--)
        fputs("&emsp;", sheet.markup);
    print_spaces(sheet.markup, 2 * levels);
    if (indent > DEEPEST_INDENT)
        fprintf(sheet.words, "[%u] ", indent);
    fputs(name, sheet.words);
    fputs(sheet_is_markdown(sheet) ? " |\n" : "\n", sheet.markup);
}

void sheet_end_header(struct sheet sheet, size_t cells, const char *name)
{
    sheet_name(sheet, 0, name);
    for (size_t at = 0; sheet_is_markdown(sheet) && at <= cells; at++)
        fputs(at < cells ? "| ---: " : "| :--- |\n", sheet.markup);
}
