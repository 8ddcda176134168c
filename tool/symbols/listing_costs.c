#include "symbols/listing_costs.h"

#include "profile/measure.h"

#include <stdlib.h>
#include <string.h>

bool costs_of_zone(cost_list *costs, const struct profile *profile, uint32_t zone)
{
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        uint32_t column =
            measure_column(&profile->processes.at[thread->process], profile_measure(profile)->name);
        for (uint32_t i = 0; column != NO_INDEX && i < thread->spots.count; i++) {
            struct spot_cost cost = {thread->spots.at[i], spot_figures(thread, i)[column]};
            if (cost.spot.kind != SPOT_EDGE && cost.spot.zone == zone && cost.figure > 0 &&
                !ARRAY_APPEND(*costs, cost))
                return false;
        }
    }
    return true;
}

static struct instruction *instruction_at(const struct listing *listing, uint64_t address)
{
    for (uint32_t i = 0; address != 0 && i < listing->parts.count; i++) {
        const struct disassembly *part = &listing->parts.at[i];
        uint32_t at = disassembly_find(part, address);
        if (at < part->instructions.count && part->instructions.at[at].address == address)
            return &part->instructions.at[at];
    }
    return NULL;
}

/* A few may miss, because a jump can skip an instruction's prefix. */
bool costs_fit_listing(const cost_list *costs, const struct listing *listing)
{
    enum { COSTS_FOR_EACH_MISS = 20 };
    uint64_t misses = 0;
    for (uint32_t i = 0; i < costs->count; i++)
        misses +=
            costs->at[i].spot.address != 0 && !instruction_at(listing, costs->at[i].spot.address);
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

bool listing_add_costs(struct listing *listing, const cost_list *costs,
                       const struct profile *profile)
{
    for (uint32_t i = 0; i < costs->count; i++) {
        const struct profile_spot *cost = &costs->at[i].spot;
        uint64_t figure = costs->at[i].figure;
        const char *path = cost->file == NO_INDEX ? NULL : profile->texts.at[cost->file].bytes;
        struct instruction *instruction = instruction_at(listing, cost->address);
        struct listed_line line = {
            instruction ? instruction->place : listed_place(listing, path, cost->line),
            {cost->kind == SPOT_LINE ? figure : 0, cost->kind == SPOT_LINE ? 0 : figure}};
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
