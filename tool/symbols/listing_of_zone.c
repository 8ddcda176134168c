/* Finds the code that a profile's zone stands for, and checks that it is the code that ran. */
#include "symbols/demangle.h"
#include "symbols/listing.h"
#include "symbols/listing_costs.h"
#include "symbols/places.h"
#include "symbols/whereabouts.h"

#include <stdlib.h>
#include <string.h>

/* What a profile knows of where a function is. */
struct clues {
    const struct profile *profile;
    const struct profile_zone *zone;
    cost_list costs;
    uint64_t address; /* or 0 */
    uint32_t module;  /* or NO_INDEX */
};

static bool has_run(const struct code_piece *piece, const struct clues *clues)
{
    for (uint32_t i = 0; i < clues->costs.count; i++)
        if (clues->costs.at[i].spot.address != 0 &&
            clues->costs.at[i].spot.address - piece->address < piece->size)
            return true;
    return clues->address != 0 && clues->address - piece->address < piece->size;
}

/* 0 if the piece is from another file. */
static uint32_t line_in_zones_file(struct listing *listing, const struct code_piece *piece,
                                   const struct clues *clues)
{
    struct place place = place_of_piece(&listing->code, piece, &listing->files);
    bool is_there = place.line > 0 && clues->zone->file != NO_INDEX &&
                    strcmp(basename(listing->files.at[place.file].path),
                           basename(clues->profile->texts.at[clues->zone->file].bytes)) == 0;
    return is_there ? (uint32_t)place.line : 0;
}

/* LAPSE_FUNCTION() knows only a short name, so of overloads it is in the last that starts above. */
static const struct code_piece *find_marked_function(struct listing *listing,
                                                     const struct clues *clues)
{
    const char *name = clues->profile->texts.at[clues->zone->name].bytes;
    const struct code_piece *found = NULL;
    uint32_t found_line = 0;
    for (uint32_t i = 0; i < listing->code.pieces.count; i++) {
        const struct code_piece *piece = &listing->code.pieces.at[i];
        uint32_t line =
            symbol_matches(piece->symbol, name) ? line_in_zones_file(listing, piece, clues) : 0;
        if (line > found_line && line <= clues->zone->line) {
            found = piece;
            found_line = line;
        }
    }
    return found;
}

/* From the strongest. An address alone may be another function's in a new build. */
enum evidence { BY_NAME_AND_ADDRESS, BY_NAME_AND_FILE, BY_NAME, BY_ADDRESS, EVIDENCE_KINDS };

static bool is_zones_piece(struct listing *listing, const struct code_piece *piece,
                           const struct clues *clues, enum evidence evidence)
{
    if (evidence == BY_ADDRESS)
        return has_run(piece, clues);
    return strcmp(piece->full_name, listing->full_name) == 0 &&
           (evidence != BY_NAME_AND_ADDRESS || has_run(piece, clues)) &&
           (evidence != BY_NAME_AND_FILE || line_in_zones_file(listing, piece, clues) != 0);
}

/* Without a symbol, the code is the stretch that ran. */
static struct code_piece piece_that_ran(const struct code *code, const cost_list *costs)
{
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (uint32_t i = 0; i < costs->count; i++) {
        first = costs->at[i].spot.address ? smaller_of(first, costs->at[i].spot.address) : first;
        last = larger_of(last, costs->at[i].spot.address);
    }
    return (struct code_piece){.address = first,
                               .loaded = first + code->bias,
                               .size = last ? last - first + 1 : 0,
                               .symbol = ""};
}

static bool add_code_of_zone(struct listing *listing, const struct clues *clues,
                             struct error *error)
{
    const struct code *code = &listing->code;
    const struct code_piece *marked =
        clues->zone->kind == ZONE_FUNCTION ? find_marked_function(listing, clues) : NULL;
    if (marked)
        return listing_add_function(listing, marked->function, error);
    for (enum evidence evidence = 0; evidence < EVIDENCE_KINDS; evidence++) {
        for (uint32_t i = 0; i < code->pieces.count; i++)
            if (is_zones_piece(listing, &code->pieces.at[i], clues, evidence) &&
                !listing_add_function(listing, code->pieces.at[i].function, error))
                return false;
        if (listing->parts.count > 0 &&
            (evidence != BY_ADDRESS || costs_fit_listing(&clues->costs, listing)))
            return true;
        if (listing->parts.count > 0)
            break;
    }
    struct code_piece stretch = piece_that_ran(code, &clues->costs);
    if (listing->parts.count == 0 && stretch.size > 0) {
        if (!listing_add_piece(listing, &stretch, error))
            return false;
        if (costs_fit_listing(&clues->costs, listing))
            return true;
    }
    fail(error, "%s has no function '%.400s': it is stripped, or it has changed since the run.",
         code->path, listing->full_name);
    return advise(error, "Give the build that ran, with its symbols, as --binary FILE.");
}

static void note_new_build(struct listing *listing, const char *certainty)
{
    struct error *note = listing_new_note(listing);
    fail(note, "%s %s since the run, so the figures are not of this code.", listing->code.path,
         certainty);
    advise(note, "Profile it again, or give the build that ran as --binary FILE.");
}

static bool list_from_binary(struct listing *listing, struct clues *clues, struct error *error)
{
    struct text module =
        clues->module != NO_INDEX ? clues->profile->texts.at[clues->module] : text_of_string("");
    const char *build_id = module.bytes + smaller_of(strlen(module.bytes) + 1, module.length);
    const bool is_same_build =
        !*build_id || strcmp(symbol_table_build_id(&listing->code.table).text, build_id) == 0;
    if (is_same_build && clues->zone->offset != 0)
        clues->address = listing->code.table.base - listing->code.bias + clues->zone->offset;
    if (!add_code_of_zone(listing, clues, error))
        return false;
    listing_find_places(listing);
    if (!is_same_build || !costs_fit_listing(&clues->costs, listing)) {
        note_new_build(listing, "has changed");
        return true;
    }
    if (!listing_add_costs(listing, &clues->costs, clues->profile))
        return fail_for_memory(error);
    if (listing->has_instruction_costs || clues->costs.count == 0)
        return true;
    struct error *note = listing_new_note(listing);
    fail(note, "the callgrind file has no costs of single instructions.");
    advise(note, "For those, give valgrind --dump-instr=yes.");
    if (listing->options.recorded && listing->code.modified > listing->options.recorded)
        note_new_build(listing, "seems to have changed");
    return true;
}

/* Failing the build that ran, it is whatever has that path now. */
static bool open_module(struct code *code, const struct profile *profile, struct text module,
                        struct error *error)
{
    struct whereabouts found;
    struct symbol_table table;
    bool is_found = false;
    for (uint32_t i = 0; !is_found && i < profile->processes.count; i++) {
        uint32_t pid = profile->processes.at[i].pid_here;
        if (pid == 0)
            continue;
        is_found = whereabouts_find(&found, module, pid, &table) && found.has_code;
        symbol_table_close(&table);
    }
    return is_found ? code_open_in(code, found.path, found.root, error)
                    : code_open(code, module.bytes, error);
}

/* A hand-placed zone names no binary, but in a `lapse cc` build the zones around it do. */
static bool open_module_of_marked_function(struct listing *listing, struct clues *clues)
{
    const struct profile *profile = clues->profile;
    bool *was_tried = calloc(profile->texts.count, sizeof *was_tried);
    struct error ignored;
    for (uint32_t i = 0; was_tried && clues->module == NO_INDEX && i < profile->zones.count; i++) {
        uint32_t module = profile->zones.at[i].module;
        if (!zone_kind_has_code(profile->zones.at[i].kind) || module == NO_INDEX ||
            was_tried[module])
            continue;
        was_tried[module] = true;
        if (open_module(&listing->code, profile, profile->texts.at[module], &ignored) &&
            find_marked_function(listing, clues))
            clues->module = module;
        else
            code_close(&listing->code);
    }
    free(was_tried);
    return clues->module != NO_INDEX;
}

static bool open_binary_of_zone(struct listing *listing, struct clues *clues, struct error *error)
{
    const struct profile_zone *zone = clues->zone;
    if (listing->options.binary)
        return code_open(&listing->code, listing->options.binary, error);
    if (zone->kind == ZONE_FUNCTION) {
        if (open_module_of_marked_function(listing, clues))
            return true;
        fail(error,
             "'%s' is a hand-placed zone, and no binary that the profile names has its code.",
             listing->full_name);
        return advise(error, "Give the binary as --binary FILE. If it was inlined everywhere, "
                             "annotate its caller.");
    }
    if (!zone_kind_has_code(zone->kind)) {
        fail(error, "'%s' is a hand-placed zone, so the profile names no binary for it.",
             listing->full_name);
        return advise(error, "Use `lapse annotate BINARY FUNCTION`, or build with `lapse cc`.");
    }
    if (zone->module == NO_INDEX)
        fail(error, "the profile names no binary for '%s'.", listing->full_name);
    else if (open_module(&listing->code, clues->profile, clues->profile->texts.at[zone->module],
                         error))
        return true;
    return advise(error, "Say where the binary is with --binary FILE.");
}

/* A callgrind file can do without the binary: it has the cost of each line. */
static bool list_lines_alone(struct listing *listing, const struct clues *clues,
                             struct error *error)
{
    code_close(&listing->code);
    if (listing->options.binary)
        return false;
    if (!listing_add_costs(listing, &clues->costs, clues->profile))
        return fail_for_memory(error);
    *listing_new_note(listing) = *error;
    return listing->lines.count > 0;
}

bool listing_of_zone(struct listing *listing, const struct profile *profile, uint32_t zone,
                     struct error *error)
{
    struct clues clues = {.profile = profile, .zone = &profile->zones.at[zone]};
    clues.module = zone_kind_has_code(clues.zone->kind) ? clues.zone->module : NO_INDEX;
    listing->full_name = profile_zone_full_name(profile, zone).bytes;
    bool succeeded =
        (costs_of_zone(&clues.costs, profile, zone) || fail_for_memory(error)) &&
        (open_binary_of_zone(listing, &clues, error) ? list_from_binary(listing, &clues, error)
                                                     : list_lines_alone(listing, &clues, error));
    free(clues.costs.at);
    if (succeeded)
        listing_read_sources(listing);
    return succeeded;
}
