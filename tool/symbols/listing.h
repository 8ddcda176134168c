/* One function's instructions, source lines and costs, put together for printing. */
#ifndef LAPSE_SYMBOLS_LISTING_H
#define LAPSE_SYMBOLS_LISTING_H

#include "profile/profile.h"
#include "symbols/places.h"
#include "symbols/whereabouts.h"

enum { LISTING_NOTES_MAX = 6 };

struct listing_options {
    const char *binary;        /* in place of the one that a profile names, or NULL */
    const char *source_folder; /* or NULL */
    bool wants_system_lines;
    time_t recorded;                     /* when the profile's file was written, or 0 */
    uint32_t first_thread, thread_count; /* whose costs it has; a count of 0 is all */
    /* Others may see it, so it holds only files that are named as source code is. */
    bool is_for_others;
};

struct listed_line {
    struct place place;
    struct code_cost cost;
};

/* Zero, with its options set, is an empty one. */
struct listing {
    struct listing_options options;
    struct code code;
    const char *full_name;
    bool is_of_vdso; /* whose code is read from a copy */
    struct place definition;
    ARRAY_OF(struct disassembly) parts; /* none if there is only source text to show */
    source_file_list files;
    ARRAY_OF(struct listed_line) lines; /* those with code or a cost, by file and line */
    uint64_t self_cost;
    bool has_instruction_costs;
    bool has_hosts; /* some parts are of other functions, into which it was inlined */
    struct error notes[LISTING_NOTES_MAX]; /* what is missing, and why */
    uint32_t note_count;
};

/* `function` is the first piece of one in the listing's code, which must be open. */
bool listing_of_function(struct listing *listing, uint32_t function, struct error *error);
bool listing_of_zone(struct listing *listing, const struct profile *profile, uint32_t zone,
                     struct error *error);
void listing_free(struct listing *listing);

/* The stages of those two, in order. */

bool listing_add_function(struct listing *listing, uint32_t function, struct error *error);
bool listing_add_piece(struct listing *listing, const struct code_piece *piece,
                       struct error *error);
/* There must be a part by now. `alone` is as for places_find. */
void listing_find_places(struct listing *listing, const struct declaration *alone);
void listing_read_sources(struct listing *listing);

static inline const char *listing_binary(const struct listing *listing)
{
    return listing->is_of_vdso ? VDSO_PATH : listing->code.path;
}

/* One to fill in, as an error is. */
static inline struct error *listing_new_note(struct listing *listing)
{
    listing->note_count += listing->note_count < LISTING_NOTES_MAX;
    return &listing->notes[listing->note_count - 1];
}

#endif
