#include "record/stack/steps.h"

#include "record/frames/active_steps.h"
#include "record/hot_path.h"
#include "record/stack/durations.h"
#include "record/stack/echo.h"
#include "record/stack/step_table.h"
#include "record/state/room.h"

enum { PATH_LENGTH_MAX = UINT16_MAX, KEY_OF_NO_SITE = 1 };

/* A model whose `node` is 0 leads to a new node. */
static uint32_t add_step(struct recorder *recorder, struct region_step model, enum room room)
{
    struct thread_record *thread = recorder->thread;
    uint32_t offset =
        step_table_reserve(recorder, room) ? recorder_allocate(recorder, sizeof model, room) : 0;
    if (offset == 0)
        return 0;
    model.node = model.node ? model.node : offset;
    model.next = thread->shared.first_step;
    model.flags |= STEP_IDLE | STEP_UNLISTED;
    model.idle_frames = MOST_IDLE_FRAMES;
    if (model.tally && echo_matches(recorder->anchor, name_of_step(recorder, &model)))
        model.flags |= STEP_ECHO;
    *step_at(recorder, offset) = model;
    /* Linked last: a reader, or a kill, must never meet a half-made step. */
    store_release(&thread->shared.first_step, offset);
    if (model.tally)
        step_table_add(recorder, offset);
    return offset;
}

static uint32_t find_or_add_tally(struct recorder *recorder, struct name *zone, enum room room)
{
    const struct region_step *known = step_table_find_zone(recorder, zone->key);
    if (known)
        return known->tally;
    uint32_t copy =
        step_table_reserve(recorder, room)
            ? names_copy_to_region(recorder->anchor, &recorder->thread->chunk, zone, room)
            : 0;
    uint32_t offset =
        copy ? recorder_allocate(recorder, sizeof(struct region_live_tally), room) : 0;
    if (offset != 0)
        *REGION_AT(region_tally, recorder->base, offset) =
            (struct region_tally){.min_ticks = UINT64_MAX,
                                  .octaves = REGION_NO_OCTAVES,
                                  .zone = copy,
                                  .name = (uintptr_t)zone};
    return offset;
}

/* The step under (overflow) that stands for each path to the zone that does not fit. */
static uint32_t flat_step(struct recorder *recorder, uint32_t key, uint32_t tally, enum room room)
{
    uint32_t overflow = recorder->thread->overflow_step;
    uint32_t known = find_step(recorder, overflow, key);
    return known ? known
                 : add_step(recorder,
                            (struct region_step){.identity = step_identity(overflow, key),
                                                 .tally = tally,
                                                 .flags = STEP_OVERFLOW | STEP_REENTRY,
                                                 .node = overflow},
                            room);
}

bool steps_create_root(struct recorder *recorder)
{
    const enum room room = ROOM_FOR_ESSENTIALS;
    struct thread_record *thread = recorder->thread;
    struct name *overflow = recorder->anchor->overflow;
    uint32_t root = add_step(recorder, (struct region_step){.identity = 0}, room);
    thread->root_step = thread->marked_path = root;
    uint32_t tally = root ? find_or_add_tally(recorder, overflow, room) : 0;
    if (tally == 0)
        return false;
    thread->overflow_step = add_step(
        recorder,
        (struct region_step){
            .identity = step_identity(root, KEY_OF_NO_SITE), .tally = tally, .path_length = 1},
        room);
    /* The last resort of any zone. */
    return thread->overflow_step && flat_step(recorder, overflow->key, tally, room);
}

/* A path is named by the step that entered its last zone. */
static uint32_t path_of_node(const struct recorder *recorder, uint32_t node)
{
    const struct region_step *step = step_at(recorder, node);
    return load_relaxed(&step->flags) & STEP_REENTRY ? step_from(step) : node;
}

static uint32_t shorter_path(const struct recorder *recorder, uint32_t path)
{
    return path_of_node(recorder, step_from(step_at(recorder, path)));
}

/* Marks the zones of `path`, at a cost that follows its distance from the path marked before. */
static void mark_path(struct recorder *recorder, uint32_t path)
{
    uint32_t common = recorder->thread->marked_path;
    for (uint32_t other = path; other != common;) {
        const struct region_step *old = step_at(recorder, common);
        if (old->path_length >= step_at(recorder, other)->path_length) {
            tally_of(recorder, old)->on_marked_path = false;
            common = shorter_path(recorder, common);
        } else {
            other = shorter_path(recorder, other);
        }
    }
    for (uint32_t part = path; part != common; part = shorter_path(recorder, part))
        tally_of(recorder, step_at(recorder, part))->on_marked_path = true;
    recorder->thread->marked_path = path;
}

void steps_forget_open_zones(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    for (uint32_t step = thread->shared.first_step; step != thread->root_step;
         step = step_at(recorder, step)->next) {
        tally_of(recorder, step_at(recorder, step))->on_marked_path = false;
        tally_of(recorder, step_at(recorder, step))->reentries = 0;
    }
    thread->marked_path = thread->root_step;
}

static uint32_t add_reentry_step(struct recorder *recorder, uint32_t node, uint32_t key,
                                 uint32_t tally, enum room room)
{
    uint32_t path = path_of_node(recorder, node);
    struct region_step model = {
        .identity = step_identity(path, key), .tally = tally, .flags = STEP_REENTRY};
    if (tally == step_at(recorder, path)->tally) {
        model.node = path;
    } else if (node != path) {
        /* The node is named by the step that leads to it straight from the path's end. */
        model.node = find_step(recorder, path, key);
        model.node = model.node ? model.node : add_step(recorder, model, room);
        if (model.node == 0)
            return 0;
    }
    model.identity = step_identity(node, key);
    return add_step(recorder, model, room);
}

static uint32_t add_path_step(struct recorder *recorder, uint32_t node, uint32_t key,
                              uint32_t tally, enum room room)
{
    uint32_t path = path_of_node(recorder, node);
    uint32_t length = step_at(recorder, path)->path_length;
    if (!region_has_room(&recorder->anchor->region, 0, room) || length == PATH_LENGTH_MAX)
        return 0;
    mark_path(recorder, path);
    if (REGION_AT(region_tally, recorder->base, tally)->on_marked_path)
        return add_reentry_step(recorder, node, key, tally, room);
    return add_step(recorder,
                    (struct region_step){.identity = step_identity(node, key),
                                         .tally = tally,
                                         .path_length = (uint16_t)(length + 1)},
                    room);
}

uint32_t steps_resolve(struct recorder *recorder, struct name *zone)
{
    struct name *overflow = recorder->anchor->overflow;
    uint32_t node = step_of_zone(recorder, innermost_zone(recorder))->node;
    uint32_t step = find_step(recorder, node, zone->key);
    if (step != 0)
        return step;
    uint32_t tally = find_or_add_tally(recorder, zone, ROOM_FOR_ZONES);
    if (tally != 0 && node != recorder->thread->overflow_step)
        step = add_path_step(recorder, node, zone->key, tally,
                             zone == overflow ? ROOM_FOR_ZONES : ROOM_FOR_PATHS);
    if (tally != 0 && step == 0)
        step = flat_step(recorder, zone->key, tally, ROOM_FOR_ZONES);
    return step ? step : steps_resolve(recorder, overflow);
}

void steps_clear_figures(struct recorder *recorder)
{
    durations_drop_pending(recorder);
    for (uint32_t offset = recorder->thread->shared.first_step; offset != 0;) {
        struct region_step *step = step_at(recorder, offset);
        store_relaxed(&step->self_ticks, 0);
        store_relaxed(&step->calls, 0);
        store_relaxed(&step->bytes, 0);
        if (step->tally != 0)
            durations_clear(recorder, tally_of(recorder, step));
        offset = step->next;
    }
}
