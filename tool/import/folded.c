/* Reads folded stacks: on each line, a call path with semicolons between its names, and a count. */
#include "import/import.h"
#include "import/lines.h"

#include <stdlib.h>

struct folded {
    struct builder builder;
    struct lines lines;
    ARRAY_OF(char) name;
    uint64_t stacks, stacks_with_two_counts;
};

/* The blank before the word stays on the line. */
static struct scanner take_last_word(struct scanner *line)
{
    while (!scan_is_done(line) && is_blank(line->end[-1]))
        line->end--;
    struct scanner word = {line->end, line->end};
    while (word.at > line->at && !is_blank(word.at[-1]))
        word.at--;
    line->end = word.at;
    return word;
}

static bool scan_decimals(struct scanner *word)
{
    const char *start = word->at;
    while (!scan_is_done(word) && is_digit(*word->at))
        word->at++;
    return word->at > start;
}

/* Such as 12 or 0.5. */
static bool is_number(struct scanner word)
{
    if (!scan_decimals(&word))
        return false;
    if (scan_literal(&word, "."))
        scan_decimals(&word);
    return scan_is_done(&word);
}

static bool ends_in_count(struct scanner *line)
{
    struct scanner word = take_last_word(line);
    return !scan_is_done(line) && is_number(word);
}

static bool is_blank_or_comment(struct scanner line)
{
    scan_blanks(&line);
    return scan_is_done(&line) || *line.at == '#';
}

/* In prose and in code, a blank or the line's end follows a semicolon. */
static bool has_call_path(struct scanner line)
{
    const char *semicolon = memchr(line.at, ';', scan_rest(&line).length);
    return semicolon && semicolon + 1 < line.end && !is_blank(semicolon[1]);
}

/* Half of the lines are enough, so that a bad one is refused by its number even if it is first. */
static bool recognises(struct text start)
{
    struct scanner text = {start.bytes, start.bytes + start.length};
    size_t alike = 0;
    size_t unlike = 0;
    if (memchr(start.bytes, '\0', (size_t)smaller_of(start.length, 256)))
        return false;
    scan_literal(&text, BYTE_ORDER_MARK);
    while (!scan_is_done(&text)) {
        struct scanner line = scan_line(&text);
        if (!is_blank_or_comment(line))
            ++*(has_call_path(line) || ends_in_count(&line) ? &alike : &unlike);
    }
    return alike > 0 && alike >= unlike;
}

/* Only the escapes that lapse's export needs for this format, since C:\x64 is a name too. */
static bool scan_escape(struct scanner *name, char *letter)
{
    static const char *const escapes[] = {"\\x20", "\\x23", "\\x3b", "\\x5c", "\\x5f"};
    for (size_t i = 0; i < COUNT_OF(escapes); i++)
        if (scan_literal(name, escapes[i])) {
            *letter = " #;\\_"[i];
            return true;
        }
    return false;
}

static struct text without_escapes(struct folded *folded, struct scanner name)
{
    struct text text = scan_rest(&name);
    if (!memchr(text.bytes, '\\', text.length))
        return text;
    if (!builder_has_memory(&folded->builder, ARRAY_FILL(folded->name, (uint32_t)text.length)))
        return text;
    char *out = folded->name.at;
    for (; !scan_is_done(&name); out++)
        if (!scan_escape(&name, out))
            *out = *name.at++;
    return (struct text){folded->name.at, (size_t)(out - folded->name.at)};
}

/* With no names, as py-spy writes for a thread outside Python, the count is outside all zones. */
static void add_stack(struct folded *folded, struct scanner path, uint64_t count)
{
    struct builder *builder = &folded->builder;
    uint32_t step = 0;
    while (!scan_is_done(&path)) {
        const char *end = memchr(path.at, ';', scan_rest(&path).length);
        struct scanner name = without_outer_blanks((struct scanner){path.at, end ? end : path.end});
        path.at = end ? end + 1 : path.end;
        if (scan_is_done(&name))
            continue;
        struct function_names names = {.name = without_escapes(folded, name)};
        step = builder_step(builder, 0, step, builder_function(builder, names), 0);
    }
    builder_charge_step(builder, 0, step, 0, count);
}

static bool read_line(struct folded *folded, struct scanner line)
{
    struct lines *lines = &folded->lines;
    struct scanner path = line;
    uint64_t count;
    if (memchr(line.at, '\0', scan_rest(&line).length))
        return lines_refuse(lines, "the line holds a NUL byte");
    if (is_blank_or_comment(line))
        return true;
    if (!ends_in_count(&path))
        return lines_refuse(lines, "the line does not end in a space and a count");
    struct scanner word = take_last_word(&line);
    if (!scan_digits(&word, &count))
        return lines_refuse(lines, "the count is more than 2^64 - 1");
    scan_literal(&word, ".0");
    if (!scan_is_done(&word)) {
        lines_refuse(lines, "the count is a fraction");
        return advise(lines->error, "Write the counts as whole numbers, in a smaller unit.");
    }
    add_stack(folded, path, count);
    if (folded->builder.failure == BUILDER_OVERFLOW)
        return lines_refuse(lines, "the counts add up to more than 2^64 - 1");
    folded->stacks++;
    folded->stacks_with_two_counts += ends_in_count(&line);
    return true;
}

/* A name may end in a number, as "worker 2" does, but not on every line. */
static bool check_whole_file(const struct folded *folded, const struct import *import)
{
    if (folded->stacks > folded->stacks_with_two_counts)
        return true;
    if (folded->stacks == 0) {
        fail(import->error, "%s has no stacks.", import->label);
        return advise(import->error, "%s", folded->lines.advice);
    }
    fail(import->error, "%s has two counts on every line, as difffolded.pl writes.", import->label);
    return advise(import->error, "Give the two original files to `lapse diff`.");
}

static bool read_stacks(const struct import *import)
{
    static const char command[] = "(unknown)";
    struct folded folded = {
        .builder = builder_start(import->profile, "folded"),
        .lines = {.file = import->file,
                  .label = import->label,
                  .advice = "A line of folded stacks looks like this: main;parse;read 12",
                  .error = import->error}};
    struct builder *builder = &folded.builder;
    builder_add_measure(builder, text_of_string("samples"), "samples",
                        (struct measure){.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS});
    builder_add_process(builder, 0, (struct text){command, sizeof command});
    builder_add_thread(builder, 0, 0, text_of_string("all"));
    for (struct scanner line; builder->failure == BUILDER_WORKS &&
                              lines_next(&folded.lines, &line) && read_line(&folded, line);)
        continue;
    free(folded.name.at);
    bool is_built = builder->failure == BUILDER_WORKS;
    if (!lines_finish(&folded.lines) || (is_built && !check_whole_file(&folded, import))) {
        builder_free(builder);
        return false;
    }
    if (is_built)
        builder->processes.at[0].samples = builder->sums.at[0];
    return builder_finish(builder, import->label, import->error);
}

const struct importer folded_importer = {recognises, read_stacks};
