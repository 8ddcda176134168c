#include "symbols/function_match.h"

#include "symbols/demangle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Takes the separator and a number off the end of the text. Returns 0 if they are not there. */
static uint32_t take_number(const char *text, size_t *length, const char *separator)
{
    size_t start = *length;
    while (start > 0 && isdigit((unsigned char)text[start - 1]))
        start--;
    if (start == *length || start <= strlen(separator) ||
        memcmp(text + start - strlen(separator), separator, strlen(separator)) != 0)
        return 0;
    *length = start - strlen(separator);
    return (uint32_t)strtoul(text + start, NULL, 10);
}

struct label_parts label_split(const char *label)
{
    struct label_parts parts = {strlen(label), "", 0};
    take_number(label, &parts.name_length, " #");
    const char *opening = memrchr(label, '(', parts.name_length);
    if (!opening || opening == label || opening[-1] != ' ' || label[parts.name_length - 1] != ')')
        return parts;
    const char *file = opening + 1;
    size_t length = (size_t)(label + parts.name_length - 1 - file);
    parts.line = take_number(file, &length, ":");
    snprintf(parts.file, sizeof parts.file, "%.*s", (int)length, file);
    parts.name_length = (size_t)(opening - 1 - label);
    return parts;
}

bool label_has_place(const struct label_parts *parts, const char *path, uint32_t line)
{
    const char *file = strchr(parts->file, '/') ? path : basename(path);
    return !parts->file[0] || (strcmp(parts->file, file) == 0 && parts->line == line);
}

bool function_matches(struct symbol_table *table, const struct symbol *function, const char *typed)
{
    if (symbol_matches(function->name, typed))
        return true;
    struct label_parts parts = label_split(typed);
    char *name = typed[parts.name_length] ? strndup(typed, parts.name_length) : NULL;
    bool has_name = name && symbol_matches(function->name, name);
    free(name);
    if (!has_name)
        return false;
    struct source_place place;
    symbol_table_place(table, function, &place);
    return label_has_place(&parts, place.file, place.line);
}
