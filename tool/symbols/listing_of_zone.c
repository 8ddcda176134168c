/* Finds the code that a profile's zone stands for, and checks that it is the code that ran. */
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
};

static bool has_run(const struct code_piece *piece, const struct clues *clues)
{
    for (uint32_t i = 0; i < clues->costs.count; i++)
        if (clues->costs.at[i].spot.address != 0 &&
            clues->costs.at[i].spot.address - piece->address < piece->size)
            return true;
    return clues->address != 0 && clues->address - piece->address < piece->size;
}

static bool is_in_zones_file(struct listing *listing, const struct code_piece *piece,
                             const struct clues *clues)
{
    struct place place = place_of_piece(&listing->code, piece, &listing->files);
    return place.line > 0 && clues->zone->file != NO_INDEX &&
           strcmp(basename(listing->files.at[place.file].path),
                  basename(clues->profile->texts.at[clues->zone->file].bytes)) == 0;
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
           (evidence != BY_NAME_AND_FILE || is_in_zones_file(listing, piece, clues));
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

static bool list_from_binary(struct listing *listing, struct clues *clues, const char *build_id,
                             struct error *error)
{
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

static bool open_binary_of_zone(struct listing *listing, const struct clues *clues,
                                struct error *error)
{
    const struct profile_zone *zone = clues->zone;
    if (listing->options.binary)
        return code_open(&listing->code, listing->options.binary, error);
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
    struct text module = zone_kind_has_code(clues.zone->kind) && clues.zone->module != NO_INDEX
                             ? profile->texts.at[clues.zone->module]
                             : text_of_string("");
    const char *build_id = module.bytes + smaller_of(strlen(module.bytes) + 1, module.length);
    listing->full_name = profile_zone_full_name(profile, zone).bytes;
    bool succeeded = (costs_of_zone(&clues.costs, profile, zone) || fail_for_memory(error)) &&
                     (open_binary_of_zone(listing, &clues, error)
                          ? list_from_binary(listing, &clues, build_id, error)
                          : list_lines_alone(listing, &clues, error));
    free(clues.costs.at);
    if (succeeded)
        listing_read_sources(listing);
    return succeeded;
}
