/*
 * Makes a profile's processes out of stacks, edges and lines. Every importer and engine feeds one.
 *
 * Things may be added in any order. After a failure every call does nothing and returns 0, so only
 * builder_finish need be checked.
 */
#ifndef LAPSE_IMPORT_BUILDER_H
#define LAPSE_IMPORT_BUILDER_H

#include "cli/error.h"
#include "profile/measure.h"

struct built_thread {
    struct profile_thread thread;
    uint32_t place; /* among the threads of its process */
    struct index_map steps_by_caller, spots_by_place;
};

/* A call path in the builder. */
struct built_path {
    uint32_t thread, step;
};

enum builder_failure { BUILDER_WORKS, BUILDER_NO_MEMORY, BUILDER_OVERFLOW, BUILDER_TOO_MANY };

struct builder {
    struct profile *profile; /* holds the texts and zones from the start */
    /* What each process gets: the engine, the measures, and what is usually shown. */
    struct profile_process common;
    ARRAY_OF(uint64_t) sums; /* of each measure's steps */
    ARRAY_OF(struct profile_process) processes;
    ARRAY_OF(struct built_thread) threads;
    enum builder_failure failure;
};

/* What is known of a function. Only the name is needed; a text without bytes is unknown. */
struct function_names {
    struct text name;
    struct text full_name;
    struct text file;
    struct text binary;
    uint32_t line;
};

struct builder builder_start(struct profile *profile, const char *engine);
/* Notes whether the caller's own work had memory. Returns whether the builder still works. */
static inline bool builder_has_memory(struct builder *builder, bool had_enough)
{
    if (!had_enough && builder->failure == BUILDER_WORKS)
        builder->failure = BUILDER_NO_MEMORY;
    return had_enough && builder->failure == BUILDER_WORKS;
}

/* Returns its column. The name is made fit to print and to type, and unlike the others. */
uint32_t builder_add_measure(struct builder *builder, struct text name, const char *unit,
                             struct measure kind);
/* These two return indexes into `processes` and `threads`, whose other fields may be set. */
uint32_t builder_add_process(struct builder *builder, uint32_t pid, struct text command);
uint32_t builder_add_thread(struct builder *builder, uint32_t process, uint32_t tid,
                            struct text name);
/* These three return indexes into the profile's, the same for equal things. */
uint32_t builder_text(struct builder *builder, struct text text);
uint32_t builder_zone(struct builder *builder, struct profile_zone zone);
uint32_t builder_function(struct builder *builder, struct function_names names);

/* The call path that goes on from step `from`, where 0 is the root, into the zone. */
uint32_t builder_step(struct builder *builder, uint32_t thread, uint32_t from, uint32_t zone,
                      uint16_t flags);
uint32_t builder_spot(struct builder *builder, uint32_t thread, struct profile_spot spot);
void builder_charge_step(struct builder *builder, uint32_t thread, uint32_t step, uint32_t column,
                         uint64_t figure);
void builder_charge_spot(struct builder *builder, uint32_t thread, uint32_t spot, uint32_t column,
                         uint64_t figure);

/*
 * A builder of an empty profile, with the same indexes as this one. Its processes must have no
 * tracks, and its spots can be charged only by their indexes.
 */
struct builder builder_copy(const struct builder *builder, struct profile *profile);
/* Moves the processes into the profile, all or none, and frees the builder. `label` is for errors.
 */
bool builder_finish(struct builder *builder, const char *label, struct error *error);
/* In place of that, after a failure of the caller's own. */
void builder_free(struct builder *builder);

#endif
