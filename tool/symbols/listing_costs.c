#include "symbols/listing_costs.h"

#include "profile/measure.h"

#include <stdlib.h>
#include <string.h>

bool costs_of_zone(cost_list *costs, const struct profile *profile, uint32_t zone,
                   const struct listing_options *options)
{
    const uint32_t count = options->thread_count ? options->thread_count : profile->threads.count;
    for (uint32_t at = options->first_thread; at - options->first_thread < count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        uint32_t column =
            measure_column(&profile->processes.at[thread->process], profile_measure(profile)->name);
        for (uint32_t i = 0; column != NO_INDEX && i < thread->spots.count; i++) {
            struct spot_cost cost = {thread->spots.at[i], spot_figures(thread, i)[column]};
            bool is_of_line = cost.spot.kind == SPOT_LINE || cost.spot.kind == SPOT_CALLS_FROM_LINE;
            if (is_of_line && cost.spot.zone == zone && cost.figure > 0 &&
                !ARRAY_APPEND(*costs, cost))
                return false;
        }
    }
    return true;
}

bool costs_of_hosts(cost_list *costs, const struct profile *profile, uint32_t zone,
                    const struct listing_options *options)
{
    bool *is_known = calloc(profile->zones.count, sizeof *is_known);
    bool succeeded = is_known != NULL;
    for (uint32_t at = 0; succeeded && at < profile->threads.count; at++) {
        const struct profile_step *steps = profile->threads.at[at].steps.at;
        for (uint32_t i = 1; succeeded && i < profile->threads.at[at].steps.count; i++) {
            const struct profile_step *host = &steps[i];
            while (steps[i].zone == zone && (host->flags & STEP_INLINED) && host->from != 0)
                host = &steps[host->from];
            if (host == &steps[i] || host->zone == zone || is_known[host->zone])
                continue;
            is_known[host->zone] = true;
            succeeded = costs_of_zone(costs, profile, host->zone, options);
        }
    }
    free(is_known);
    return succeeded;
}

/* A sampled call is known by its last byte, which comes just before the return address. */
static struct instruction *instruction_of(const struct listing *listing,
                                          const struct profile_spot *spot)
{
    for (uint32_t i = 0; spot->address != 0 && i < listing->parts.count; i++) {
        const struct disassembly *part = &listing->parts.at[i];
        uint32_t after = spot->address - part->piece.address < part->piece.size
                             ? disassembly_find(part, spot->address + 1)
                             : 0;
        struct instruction *found = after > 0 ? &part->instructions.at[after - 1] : NULL;
        if (found && (spot->kind == SPOT_CALLS_FROM_LINE || found->address == spot->address))
            return found;
    }
    return NULL;
}

/* A few may miss, because a jump can skip an instruction's prefix. */
bool costs_fit_listing(const cost_list *costs, const struct listing *listing)
{
    enum { COSTS_FOR_EACH_MISS = 20 };
    uint64_t misses = 0;
    for (uint32_t i = 0; i < costs->count; i++)
        misses += costs->at[i].spot.address != 0 && !instruction_of(listing, &costs->at[i].spot);
    return misses * COSTS_FOR_EACH_MISS <= costs->count;
}

/* Without addresses, a header's line can be moved only if it was inlined at a single line. Files
 * are compared by name, because valgrind spells their folders in its own way. */
static struct place listed_place(struct listing *listing, const char *path, uint32_t line)
{
    struct place found = {0};
    struct place header = {0};
    bool is_single = true;
    for (uint32_t i = 0; path && line > 0 && i < listing->parts.count; i++) {
        const struct disassembly *part = &listing->parts.at[i];
        for (uint32_t at = 0; at < part->instructions.count; at++) {
            const struct instruction *instruction = &part->instructions.at[at];
            if (instruction->innermost.line != line ||
                strcmp(basename(listing->files.at[instruction->innermost.file].path),
                       basename(path)) != 0)
                continue;
            is_single &= found.line == 0 || places_are_equal(found, instruction->place);
            found = instruction->place;
            header = instruction->innermost;
        }
    }
    if (found.line == 0)
        return source_files_place(&listing->files, NULL, path, line);
    return is_single ? found : header;
}

static void add_cost(struct code_cost *sum, struct code_cost cost)
{
    sum->self = saturating_sum(sum->self, cost.self);
    sum->called = saturating_sum(sum->called, cost.called);
}

static int by_file_and_line(const void *left, const void *right)
{
    const struct place *a = &((const struct listed_line *)left)->place;
    const struct place *b = &((const struct listed_line *)right)->place;
    return a->file != b->file ? compare_numbers(a->file, b->file)
                              : compare_numbers(a->line, b->line);
}

static void join_equal_lines(struct listing *listing)
{
    struct listed_line *lines = listing->lines.at;
    if (listing->lines.count == 0)
        return;
    qsort(lines, listing->lines.count, sizeof *lines, by_file_and_line);
    uint32_t last = 0;
    for (uint32_t i = 1; i < listing->lines.count; i++) {
        if (places_are_equal(lines[last].place, lines[i].place))
            add_cost(&lines[last].cost, lines[i].cost);
        else
            lines[++last] = lines[i];
    }
    listing->lines.count = last + 1;
}

static bool add_lines_of_code(struct listing *listing)
{
    for (uint32_t i = 0; i < listing->parts.count; i++) {
        for (uint32_t at = 0; at < listing->parts.at[i].instructions.count; at++) {
            const struct instruction *instruction = &listing->parts.at[i].instructions.at[at];
            if (instruction->place.line > 0 && instruction->owner != OWNED_BY_OTHER &&
                !ARRAY_APPEND(listing->lines, (struct listed_line){.place = instruction->place}))
                return false;
        }
    }
    return true;
}

bool listing_add_costs(struct listing *listing, const cost_list *costs,
                       const struct profile *profile)
{
    if (!add_lines_of_code(listing))
        return false;
    for (uint32_t i = 0; i < costs->count; i++) {
        const struct profile_spot *cost = &costs->at[i].spot;
        uint64_t figure = costs->at[i].figure;
        const char *path = cost->file == NO_INDEX ? NULL : profile->texts.at[cost->file].bytes;
        struct instruction *instruction = instruction_of(listing, cost);
        enum instruction_owner owner = instruction ? instruction->owner : OWNED_BY_LISTED;
        if (owner == OWNED_BY_OTHER || (!instruction && listing->has_hosts))
            continue;
        bool is_self = cost->kind == SPOT_LINE && owner == OWNED_BY_LISTED;
        struct listed_line line = {instruction ? instruction->place
                                               : listed_place(listing, path, cost->line),
                                   {is_self ? figure : 0, is_self ? 0 : figure}};
        if (instruction)
            add_cost(&instruction->cost, line.cost);
        listing->has_instruction_costs |= instruction != NULL;
        listing->self_cost = saturating_sum(listing->self_cost, line.cost.self);
        if (line.place.line > 0 && !ARRAY_APPEND(listing->lines, line))
            return false;
    }
    join_equal_lines(listing);
    return true;
}

const struct listed_line *listing_find_line(const struct listing *listing, struct place place)
{
    const struct listed_line wanted = {.place = place};
    return listing->lines.count == 0 ? NULL
                                     : bsearch(&wanted, listing->lines.at, listing->lines.count,
                                               sizeof wanted, by_file_and_line);
}
