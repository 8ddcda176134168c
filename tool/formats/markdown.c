#include "formats/markdown.h"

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

bool markdown_open_sheet(struct sheet *sheet, FILE *to, bool as_markdown)
{
    const cookie_io_functions_t functions = {.write = write_escaped, .close = close_escaper};
    *sheet = (struct sheet){to, to};
    if (!as_markdown)
        return true;
    struct escaper *escaper = malloc(sizeof *escaper);
    sheet->words = escaper ? fopencookie(escaper, "w", functions) : NULL;
    if (!sheet->words) {
        free(escaper);
        return false;
    }
    *escaper = (struct escaper){to, false};
    setvbuf(sheet->words, NULL, _IONBF, 0);
    return true;
}

void markdown_close_sheet(struct sheet sheet)
{
    if (sheet_is_markdown(sheet))
        fclose(sheet.words);
}
