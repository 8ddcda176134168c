#include "formats/candidates_report.h"

#include "symbols/demangle.h"
#include "symbols/places.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN = 50, LONGEST_NAME = 120, EXCERPT_LENGTH = 50 };

/* Where it parts from the name that is most like it; 0 if none is. */
static size_t start_of_difference(const char *name, const char *const *names, uint32_t count)
{
    size_t longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t same = 0;
        while (name[same] && name[same] == names[i][same])
            same++;
        longest = name[same] && same > longest ? same : longest;
    }
    while (longest > 0 && (isalnum((unsigned char)name[longest - 1]) || name[longest - 1] == '_'))
        longest--;
    return longest;
}

/* A template's whole signature can fill the screen, and its short name is that of its siblings. */
static void print_name(FILE *to, const char *name, const char *const *names, uint32_t count)
{
    char *brief = strlen(name) > LONGEST_NAME ? symbol_short_name(name) : NULL;
    size_t start = brief ? start_of_difference(name, names, count) : 0;
    safe_text_print(to, text_of_string(brief ? brief : name));
    if (start > EXCERPT_LENGTH) {
        fputs("  with …", to);
        safe_text_print(to, (struct text){name + start, strnlen(name + start, EXCERPT_LENGTH)});
        fputs("…", to);
    }
    free(brief);
}

static void print_place(FILE *to, const char *path, uint32_t line)
{
    fputs("    ", to);
    safe_text_print(to, text_of_string(path));
    if (line > 0)
        fprintf(to, ":%" PRIu32, line);
}

static void print_zones_place(FILE *to, const struct profile *profile, uint32_t index)
{
    const struct profile_zone *zone = &profile->zones.at[index];
    if (zone->file != NO_INDEX)
        print_place(to, profile->texts.at[zone->file].bytes, zone->line);
    else if (zone->module != NO_INDEX)
        print_place(to, profile->texts.at[zone->module].bytes, 0);
}

static void print_pieces_place(FILE *to, const struct code *code, uint32_t index)
{
    source_file_list files = {0};
    struct place place = place_of_piece(code, &code->pieces.at[index], &files);
    if (place.line > 0)
        print_place(to, files.at[place.file].path, place.line);
    source_files_free(&files);
}

void candidates_report_write(FILE *to, const candidate_list *list, const struct summary *summary,
                             const struct code *code)
{
    const char *names[MOST_SHOWN];
    const uint32_t count = (uint32_t)smaller_of(list->count, MOST_SHOWN);
    for (uint32_t i = 0; i < count; i++)
        names[i] =
            summary
                ? profile_zone_full_name(summary->profile, summary->zones.at[list->at[i]].id).bytes
                : code->pieces.at[list->at[i]].full_name;
    for (uint32_t i = 0; i < count; i++) {
        const struct summary_zone *zone = summary ? &summary->zones.at[list->at[i]] : NULL;
        fprintf(to, "%3" PRIu32 "  ", i + 1);
        if (summary)
            fprintf(to, "%6s self  ", summary_share(summary, zone->figures.self).text);
        print_name(to, names[i], names, count);
        if (summary)
            print_zones_place(to, summary->profile, zone->id);
        else
            print_pieces_place(to, code, list->at[i]);
        fputc('\n', to);
    }
    if (list->count > count)
        fprintf(to, "     … and %" PRIu32 " more\n", list->count - count);
}
