/* Finds the code that a profile's zone stands for, and checks that it is the code that ran. */
#include "profile/measure.h"
#include "symbols/demangle.h"
#include "symbols/function_at.h"
#include "symbols/listing.h"
#include "symbols/listing_costs.h"
#include "symbols/whereabouts.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_UNNAMED_FUNCTION = 1 << 20 };

/* What a profile knows of where a function is. */
struct clues {
    const struct profile *profile;
    const struct profile_zone *zone;
    cost_list costs;
    uint32_t own_cost_count; /* the rest are of the functions that it was inlined into */
    bool splits_inlined;     /* the debug info must say which costs are of inlined functions */
    uint64_t address;        /* or 0 */
    uint32_t module;         /* or NO_INDEX */
};

static bool has_run(const struct code_piece *piece, const struct clues *clues)
{
    for (uint32_t i = 0; i < clues->own_cost_count; i++)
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

static bool is_listed(const struct listing *listing, uint64_t address)
{
    for (uint32_t i = 0; i < listing->parts.count; i++)
        if (address - listing->parts.at[i].piece.address < listing->parts.at[i].piece.size)
            return true;
    return false;
}

static bool add_function_at(struct listing *listing, uint64_t address, struct error *error)
{
    const struct code *code = &listing->code;
    const struct code_piece *found = NULL;
    for (uint32_t i = 0; i < code->pieces.count; i++)
        if (address - code->pieces.at[i].address < code->pieces.at[i].size &&
            (!found || strcmp(code->pieces.at[i].full_name, listing->full_name) == 0))
            found = &code->pieces.at[i];
    if (found)
        return listing_add_function(listing, found->function, error);
    const struct symbol function =
        function_at(&listing->code.table, symbol_table_offset(&code->table, address));
    const struct code_piece piece = {.address = symbol_table_address(&code->table, function.offset),
                                     .loaded = function.offset + code->table.base,
                                     .size = function.size,
                                     .symbol = function.name ? function.name : ""};
    if (piece.size <= LARGEST_UNNAMED_FUNCTION)
        return listing_add_piece(listing, &piece, error);
    fail(error, "%s does not say where '%.400s' ends.", code->path, listing->full_name);
    return advise(error, "Give the build that ran, with its symbols, as --binary FILE.");
}

/* In the build that ran, addresses say more than a name, which the code may lack or share. */
static bool add_code_that_ran(struct listing *listing, const struct clues *clues,
                              struct error *error)
{
    for (uint32_t i = 0; i < clues->costs.count; i++) {
        const uint64_t address = clues->costs.at[i].spot.address;
        const uint32_t known = listing->parts.count;
        if (address != 0 && !is_listed(listing, address) &&
            !add_function_at(listing, address, error))
            return false;
        for (uint32_t at = known; i >= clues->own_cost_count && at < listing->parts.count; at++)
            listing->has_hosts = listing->parts.at[at].is_host = true;
    }
    return true;
}

static void keep_own_instructions(struct listing *listing)
{
    uint32_t parts_kept = 0;
    for (uint32_t i = 0; i < listing->parts.count; i++) {
        struct disassembly part = listing->parts.at[i];
        uint32_t kept = 0;
        for (uint32_t at = 0; at < part.instructions.count; at++) {
            if (part.instructions.at[at].owner == OWNED_BY_OTHER)
                free(part.instructions.at[at].text);
            else
                part.instructions.at[kept++] = part.instructions.at[at];
        }
        part.instructions.count = kept;
        if (kept > 0)
            listing->parts.at[parts_kept++] = part;
        else
            disassembly_free(&part);
    }
    listing->parts.count = parts_kept;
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
    listing->is_of_vdso = strcmp(module.bytes, VDSO_PATH) == 0;
    const bool is_same_build =
        !*build_id || strcmp(symbol_table_build_id(&listing->code.table).text, build_id) == 0;
    if (is_same_build && clues->zone->offset != 0)
        clues->address = listing->code.table.base - listing->code.bias + clues->zone->offset;
    const bool seems_new = !*build_id && !listing->options.binary && listing->options.recorded &&
                           listing->code.modified > listing->options.recorded;
    const bool is_sampled = profile_measure(clues->profile)->quality == QUALITY_SAMPLED;
    const bool trusts_addresses = is_same_build && !seems_new && (*build_id || is_sampled);
    const struct clues names_alone = {.profile = clues->profile, .zone = clues->zone};
    if (trusts_addresses && !add_code_that_ran(listing, clues, error))
        return false;
    if (listing->parts.count == 0 &&
        !add_code_of_zone(listing, is_same_build ? clues : &names_alone, error)) {
        if (!is_same_build) {
            fail(error, "%s has changed since the run, and has no function '%.400s'.",
                 listing->code.path, listing->full_name);
            advise(error, "Profile it again, or give the build that ran as --binary FILE.");
        }
        return false;
    }
    const struct declaration declaration = {listing->full_name, clues->zone->line};
    listing_find_places(listing, clues->splits_inlined ? &declaration : NULL);
    if (listing->has_hosts && clues->zone->file != NO_INDEX)
        listing->definition = source_files_place(&listing->files, NULL,
                                                 clues->profile->texts.at[clues->zone->file].bytes,
                                                 clues->zone->line);
    if (!is_same_build || !costs_fit_listing(&clues->costs, listing)) {
        note_new_build(listing, "has changed");
        return true;
    }
    if (!listing_add_costs(listing, &clues->costs, clues->profile))
        return fail_for_memory(error);
    keep_own_instructions(listing);
    if (!listing->has_instruction_costs && clues->costs.count > 0) {
        struct error *note = listing_new_note(listing);
        fail(note, "the profile has no costs of single instructions.");
        advise(note, "For those, use `lapse run`, or give valgrind --dump-instr=yes.");
    }
    if (seems_new)
        note_new_build(listing, "seems to have changed");
    return true;
}

/* Failing the build that ran, it is whatever has that path now. */
static bool open_module(struct code *code, const struct profile *profile, struct text module,
                        struct error *error)
{
    struct whereabouts found;
    struct symbol_table table;
    bool is_found =
        strcmp(module.bytes, VDSO_PATH) == 0 && whereabouts_find(&found, module, 0, &table);
    if (is_found)
        symbol_table_close(&table);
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
    if (zone->module == NO_INDEX && zone->file == NO_INDEX && clues->costs.count > 0 &&
        clues->costs.at[0].spot.line == 0)
        return fail(error, "'%.400s' was generated while the program ran, so no file has its code.",
                    listing->full_name);
    if (zone->module == NO_INDEX && listing->full_name[0] == '(')
        return fail(error, "'%.400s' is no function, so it has no code.", listing->full_name);
    if (zone->module == NO_INDEX)
        fail(error, "the profile names no binary for '%s'.", listing->full_name);
    else if (open_module(&listing->code, clues->profile, clues->profile->texts.at[zone->module],
                         error))
        return true;
    return advise(error, "Say where the binary is with --binary FILE.");
}

/* A profile that has the cost of each line can do without the code. */
static bool list_lines_alone(struct listing *listing, const struct clues *clues,
                             struct error *error)
{
    if (listing->parts.count > 0 || (listing->options.binary && !listing->code.path))
        return false;
    code_close(&listing->code);
    if (!listing_add_costs(listing, &clues->costs, clues->profile))
        return fail_for_memory(error);
    *listing_new_note(listing) = *error;
    return listing->lines.count > 0;
}

/* Costs that know their lines are on the inlined functions already. */
static bool gather_costs(struct clues *clues, uint32_t zone, const struct listing_options *options)
{
    const struct profile *profile = clues->profile;
    if (!costs_of_zone(&clues->costs, profile, zone, options))
        return false;
    clues->own_cost_count = clues->costs.count;
    clues->splits_inlined =
        profile->shows_inlined ||
        (profile->processes.count > 0 && profile->processes.at[0].usually_shows_inlined);
    for (uint32_t i = 0; i < clues->costs.count; i++)
        clues->splits_inlined &= clues->costs.at[i].spot.line == 0;
    return !clues->splits_inlined || costs_of_hosts(&clues->costs, profile, zone, options);
}

bool listing_of_zone(struct listing *listing, const struct profile *profile, uint32_t zone,
                     struct error *error)
{
    struct clues clues = {.profile = profile, .zone = &profile->zones.at[zone]};
    clues.module = zone_kind_has_code(clues.zone->kind) ? clues.zone->module : NO_INDEX;
    listing->full_name = profile_zone_full_name(profile, zone).bytes;
    bool succeeded = (gather_costs(&clues, zone, &listing->options) || fail_for_memory(error)) &&
                     ((open_binary_of_zone(listing, &clues, error) &&
                       list_from_binary(listing, &clues, error)) ||
                      list_lines_alone(listing, &clues, error));
    free(clues.costs.at);
    if (succeeded)
        listing_read_sources(listing);
    return succeeded;
}
