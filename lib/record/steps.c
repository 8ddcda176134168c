#include "record/steps.h"

#include "record/durations.h"
#include "record/echo.h"
#include "record/stack.h"

enum { FIRST_TABLE_SIZE = 64, PATH_LENGTH_MAX = UINT16_MAX, KEY_OF_NO_SITE = 1 };

void steps_refresh_table(struct recorder *recorder)
{
    recorder->table = (const uint32_t *)(recorder->base + recorder->thread->table);
    recorder->table_mask = recorder->thread->table_size - 1;
    recorder->stack_last = recorder->thread->stack_last;
}

static void chain_step(struct recorder *recorder, uint32_t offset)
{
    struct region_step *step = step_at(recorder, offset);
    uint32_t *table = (uint32_t *)(recorder->base + recorder->thread->table);
    uint32_t *head =
        &table[step_hash(step_from(step), (uint32_t)step->identity) & recorder->table_mask];
    step->chain = *head;
    signal_fence();
    *head = offset;
}

/* Without room the old table stays, and its chains grow longer. */
static bool resize_step_table(struct recorder *recorder, uint32_t size, enum room room)
{
    struct thread_record *thread = recorder->thread;
    uint32_t table = recorder_allocate(recorder, (uint64_t)size * sizeof(uint32_t), room);
    if (table == 0)
        return false;
    struct os_shield shield;
    os_raise_shield(&shield);
    thread->table = table;
    thread->table_size = size;
    steps_refresh_table(recorder);
    for (uint32_t step = thread->newest_step; step != 0; step = step_at(recorder, step)->next)
        chain_step(recorder, step);
    os_lower_shield(&shield);
    return true;
}

/* A model whose `node` is 0 leads to a new node. */
static uint32_t add_step(struct recorder *recorder, struct region_step model, enum room room)
{
    struct thread_record *thread = recorder->thread;
    uint32_t offset = recorder_allocate(recorder, sizeof model, room);
    if (offset == 0)
        return 0;
    model.node = model.node ? model.node : offset;
    bool is_hidden = (model.flags & STEP_OVERFLOW) && !thread->has_overflowed;
    model.flags |= model.tally ? tally_of(recorder, &model)->echo_flag : 0;
    model.next = is_hidden ? thread->newest_step : thread->shared.first_step;
    *step_at(recorder, offset) = model;
    /* Linked last: a reader, or a kill, must never meet a half-made step. */
    if (!is_hidden)
        store_release(&thread->shared.first_step, offset);
    if (is_hidden && thread->oldest_hidden_step == 0)
        thread->oldest_hidden_step = offset;
    if (is_hidden || thread->oldest_hidden_step == 0)
        thread->newest_step = offset;
    else
        step_at(recorder, thread->oldest_hidden_step)->next = offset;
    chain_step(recorder, offset);
    if (++thread->step_count > thread->table_size / 2)
        resize_step_table(recorder, thread->table_size * 4, ROOM_FOR_PATHS);
    return offset;
}

static uint32_t add_tally(struct recorder *recorder, struct name *zone, enum room room)
{
    uint32_t copy = names_copy_to_region(recorder->anchor, &recorder->thread->chunk, zone, room);
    uint32_t offset = copy ? recorder_allocate(recorder, sizeof(struct region_tally), room) : 0;
    if (offset != 0) {
        struct region_tally *tally = REGION_AT(region_tally, recorder->base, offset);
        durations_init(tally);
        tally->zone = copy;
        tally->name = (uintptr_t)zone;
        tally->echo_flag =
            zone->kind != ZONE_BUILT_IN && echo_matches(recorder->anchor, zone) ? STEP_ECHO : 0;
    }
    return offset;
}

static uint32_t add_flat_step(struct recorder *recorder, uint32_t key, uint32_t tally,
                              enum room room)
{
    uint32_t overflow = recorder->thread->overflow_step;
    return add_step(recorder,
                    (struct region_step){.identity = step_identity(overflow, key),
                                         .tally = tally,
                                         .flags = STEP_OVERFLOW | STEP_REENTRY,
                                         .node = overflow},
                    room);
}

/* Each zone gets its step under (overflow) at once, so that it can be counted whatever follows. */
static uint32_t flat_step(struct recorder *recorder, struct name *zone)
{
    uint32_t step = steps_find(recorder, recorder->thread->overflow_step, zone->key);
    if (step != 0)
        return step;
    uint32_t tally = add_tally(recorder, zone, ROOM_FOR_ZONES);
    return tally ? add_flat_step(recorder, zone->key, tally, ROOM_FOR_ESSENTIALS) : 0;
}

uint32_t steps_create_root(struct recorder *recorder)
{
    const enum room room = ROOM_FOR_ESSENTIALS;
    struct thread_record *thread = recorder->thread;
    struct name *overflow = recorder->anchor->overflow;
    if (!resize_step_table(recorder, FIRST_TABLE_SIZE, room))
        return 0;
    uint32_t root = add_step(recorder, (struct region_step){.identity = 0}, room);
    uint32_t tally = root ? add_tally(recorder, overflow, room) : 0;
    if (tally == 0)
        return 0;
    thread->marked_path = root;
    thread->overflow_step = add_step(
        recorder,
        (struct region_step){
            .identity = step_identity(root, KEY_OF_NO_SITE), .tally = tally, .path_length = 1},
        room);
    return thread->overflow_step && add_flat_step(recorder, overflow->key, tally, room) ? root : 0;
}

/* A path is named by the step that entered its last zone. */
static uint32_t path_of_node(const struct recorder *recorder, uint32_t node)
{
    const struct region_step *step = step_at(recorder, node);
    return step->flags & STEP_REENTRY ? step_from(step) : node;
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

void steps_forget_marks(struct recorder *recorder)
{
    struct thread_record *thread = recorder->thread;
    for (uint32_t step = thread->newest_step; step != 0; step = step_at(recorder, step)->next)
        if (step_at(recorder, step)->flags & STEP_OVERFLOW)
            tally_of(recorder, step_at(recorder, step))->on_marked_path = false;
    thread->marked_path = step_from(step_at(recorder, thread->overflow_step));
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
        model.node = steps_find(recorder, path, key);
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

static void reveal_hidden_steps(struct thread_record *thread)
{
    thread->has_overflowed = true;
    thread->oldest_hidden_step = 0;
    store_release(&thread->shared.first_step, thread->newest_step);
}

uint32_t steps_resolve(struct recorder *recorder, struct name *zone)
{
    struct name *overflow = recorder->anchor->overflow;
    uint32_t node = step_at(recorder, open_step(innermost_zone(recorder)))->node;
    uint32_t step = steps_find(recorder, node, zone->key);
    if (step != 0)
        return step;
    uint32_t flat = flat_step(recorder, zone);
    if (flat == 0)
        return steps_resolve(recorder, overflow);
    if (node != recorder->thread->overflow_step)
        step = add_path_step(recorder, node, zone->key, step_at(recorder, flat)->tally,
                             zone == overflow ? ROOM_FOR_ZONES : ROOM_FOR_PATHS);
    if (step == 0)
        reveal_hidden_steps(recorder->thread);
    return step ? step : flat;
}

void steps_clear_figures(struct recorder *recorder)
{
    durations_drop_pending(recorder);
    for (uint32_t offset = recorder->thread->newest_step; offset != 0;) {
        struct region_step *step = step_at(recorder, offset);
        store_relaxed(&step->self_ticks, 0);
        store_relaxed(&step->calls, 0);
        store_relaxed(&step->bytes, 0);
        if (step->flags & STEP_OVERFLOW)
            durations_clear(recorder, tally_of(recorder, step));
        offset = step->next;
    }
}
