#include "record/stack/step_table.h"

#include "record/hot_path.h"
#include "record/state/room.h"

enum { FIRST_TABLE_SIZE = 64, TABLE_GROWTH = 4 };

const struct region_step *step_table_find_zone(const struct recorder *recorder, uint32_t key)
{
    const struct thread_record *thread = recorder->thread;
    uint32_t offset;
    for (uint32_t slot = step_hash(key); (offset = thread->table[slot & thread->table_mask]);
         slot++)
        if ((uint32_t)step_at(recorder, offset)->identity == key)
            return step_at(recorder, offset);
    return NULL;
}

static void put_in_free_slot(struct thread_record *thread, uint64_t identity, uint32_t step)
{
    uint32_t slot = step_hash(identity);
    while (thread->table[slot & thread->table_mask] != 0)
        slot++;
    thread->table_used++;
    thread->table[slot & thread->table_mask] = step;
}

/* A zone's first step goes in twice, so that the key alone finds the zone's tally. */
void step_table_add(struct recorder *recorder, uint32_t step)
{
    uint64_t identity = step_at(recorder, step)->identity;
    if (!step_table_find_zone(recorder, (uint32_t)identity))
        put_in_free_slot(recorder->thread, (uint32_t)identity, step);
    signal_fence();
    put_in_free_slot(recorder->thread, identity, step);
}

static bool grow_table(struct recorder *recorder, uint64_t size, enum room room)
{
    struct thread_record *thread = recorder->thread;
    uint32_t table = recorder_allocate(recorder, size * sizeof *thread->table, room);
    if (table == 0)
        return false;
    struct os_held_signals held;
    os_hold_signals(&held);
    thread->table = (uint32_t *)(recorder->base + table);
    thread->table_mask = (uint32_t)size - 1;
    thread->table_used = 0;
    for (uint32_t step = thread->shared.first_step; step != thread->root_step;
         step = step_at(recorder, step)->next)
        step_table_add(recorder, step);
    os_release_signals(&held);
    return true;
}

bool step_table_reserve(struct recorder *recorder, enum room room)
{
    const struct thread_record *thread = recorder->thread;
    if (!thread->table)
        return grow_table(recorder, FIRST_TABLE_SIZE, room);
    uint64_t size = (uint64_t)thread->table_mask + 1;
    /* Without room to grow, it may get fuller, and the more so for what matters more. */
    uint64_t fullest = room > ROOM_FOR_PATHS ? size / 8 * 7 : size / 8 * 5;
    return thread->table_used < size / 2 || grow_table(recorder, size * TABLE_GROWTH, room) ||
           thread->table_used < fullest;
}
