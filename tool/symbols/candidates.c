#include "symbols/candidates.h"

#include "cli/suggest.h"
#include "cli/zone_names.h"
#include "profile/arithmetic.h"
#include "symbols/demangle.h"
#include "symbols/function_match.h"

#include <stdlib.h>
#include <string.h>

enum fit {
    FIT_NONE,
    FIT_WITHOUT_CODE,
    FIT_SHORTENED_LABEL,
    FIT_END,
    FIT_SHORT,
    FIT_WHOLE,
    FIT_LABEL
};

struct search {
    candidate_list *list;
    char *name;
    enum fit best;
    struct suggestion suggestion;
    char nearest[256];
    bool lacks_memory;
};

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length >= strlen(end) && memcmp(text + length - strlen(end), end, strlen(end)) == 0;
}

static bool is_last_part(const char *text, const char *part)
{
    size_t length = strlen(text);
    return ends_with(text, length, part) &&
           (length == strlen(part) || ends_with(text, length - strlen(part), "::"));
}

static void drop_template_arguments(char *name)
{
    size_t length = 0;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        bool is_operator =
            ends_with(name, length, "operator") || ends_with(name, length, "operator<");
        if (*at == '<' && (depth > 0 || !is_operator))
            depth++;
        else if (*at == '>' && depth > 0)
            depth--;
        else if (depth == 0)
            name[length++] = *at;
    }
    name[length > 0 && name[length - 1] == ' ' ? length - 1 : length] = '\0';
}

/* It spoils `brief`. */
static enum fit fit_of(struct search *search, const char *full, char *brief)
{
    if (strcmp(full, search->name) == 0)
        return FIT_WHOLE;
    if (strcmp(brief, search->name) == 0)
        return FIT_SHORT;
    if (is_last_part(full, search->name) || is_last_part(brief, search->name))
        return FIT_END;
    drop_template_arguments(brief);
    const char *colon = strrchr(brief, ':');
    const char *last = colon && !strchr(search->name, ':') ? colon + 1 : brief;
    suggestion_consider(&search->suggestion, last);
    if (search->suggestion.best == last) {
        snprintf(search->nearest, sizeof search->nearest, "%s", last);
        search->suggestion.best = search->nearest;
    }
    return is_last_part(brief, search->name) ? FIT_END : FIT_NONE;
}

/* It frees `brief`. `by_label` is how well the label fits. */
static void consider(struct search *search, uint32_t index, const char *full, char *brief,
                     enum fit by_label, bool has_code)
{
    search->lacks_memory |= !brief || !search->name;
    enum fit fit = brief && search->name ? fit_of(search, full, brief) : FIT_NONE;
    free(brief);
    fit = by_label > fit ? by_label : fit;
    fit = fit != FIT_NONE && !has_code ? FIT_WITHOUT_CODE : fit;
    if (fit == FIT_NONE || fit < search->best)
        return;
    if (fit > search->best)
        search->list->count = 0;
    search->best = fit;
    search->lacks_memory |= !ARRAY_APPEND(*search->list, index);
}

static struct search start_search(candidate_list *list, const char *name)
{
    return (struct search){.list = list,
                           .name = strpbrk(name, "@(") ? strdup(name) : symbol_full_name(name),
                           .suggestion = {.typed = name}};
}

static bool end_search(struct search *search, const char *where, const char *advice,
                       struct error *error)
{
    free(search->name);
    if (search->lacks_memory)
        return fail_for_memory(error);
    if (search->list->count > 0)
        return true;
    fail(error, "%s has no function named '%s'.", where, search->suggestion.typed);
    return search->suggestion.best ? advise(error, "Did you mean '%s'? %s", search->nearest, advice)
                                   : advise(error, "%s", advice);
}

static bool is_at_line_of_label(struct code *code, const struct code_piece *piece,
                                const struct label_parts *label)
{
    const struct symbol *function =
        symbol_table_find(&code->table, piece->loaded - code->table.base);
    struct source_place place = {"", 0};
    if (function)
        symbol_table_place(&code->table, function, &place);
    return label_has_place(label, place.file, place.line);
}

static void consider_functions(struct search *search, const struct code *code)
{
    for (uint32_t i = 0; i < code->pieces.count; i++) {
        const struct code_piece *piece = &code->pieces.at[i];
        if (piece->function == i)
            consider(search, i, piece->full_name, symbol_short_name(piece->full_name), FIT_NONE,
                     true);
    }
}

/* Only a profile has labels, so here the name and the place in one are all that count. */
static void consider_label(struct search *search, struct code *code, const char *text)
{
    struct label_parts label = label_split(text);
    candidate_list *list = search->list;
    free(search->name);
    search->name = strndup(text, label.name_length);
    consider_functions(search, code);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++)
        if (label.line == 0 || is_at_line_of_label(code, &code->pieces.at[list->at[i]], &label))
            list->at[kept++] = list->at[i];
    list->count = kept;
}

bool candidates_in_code(candidate_list *list, struct code *code, const char *name,
                        const char *where, struct error *error)
{
    struct search search = start_search(list, name);
    consider_functions(&search, code);
    if (list->count == 0 && strchr(name, ' '))
        consider_label(&search, code, name);
    return end_search(&search, where,
                      code->has_all_symbols
                          ? "If it was inlined everywhere, annotate its caller."
                          : "It seems to be stripped: give a build with symbols, made with -g.",
                      error);
}

static int costliest_first(const void *left, const void *right, void *context)
{
    const struct summary_zone *zones = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = compare_numbers(zones[b].figures.self, zones[a].figures.self);
    return order ? order : compare_numbers(a, b);
}

bool candidates_in_summary(candidate_list *list, const struct summary *summary, const char *name,
                           const char *where, struct error *error)
{
    const struct profile *profile = summary->profile;
    struct search search = start_search(list, name);
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        uint32_t zone = summary->zones.at[i].id;
        enum fit by_label = zone_fits(summary->labels, zone, name, FITS_LABEL) ? FIT_LABEL
                            : zone_fits(summary->labels, zone, name, FITS_SHORTENED_LABEL)
                                ? FIT_SHORTENED_LABEL
                                : FIT_NONE;
        consider(&search, i, profile_zone_full_name(profile, zone).bytes,
                 strdup(profile_zone_name(profile, zone).bytes), by_label,
                 zone_kind_has_code(profile->zones.at[zone].kind));
    }
    if (list->count > 0)
        qsort_r(list->at, list->count, sizeof *list->at, costliest_first, summary->zones.at);
    return end_search(&search, where,
                      "If it was inlined, try --inlined or annotate its caller; if it never ran, "
                      "give the binary.",
                      error);
}
