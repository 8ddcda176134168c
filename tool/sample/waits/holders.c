#include "sample/waits/holders.h"

bool holders_read_owner(const struct process_memory *memory, uint64_t mutex, uint32_t *owner)
{
    enum { KINDS = 1 << 10, MOST_USERS = 1 << 22 };
    struct {
        uint32_t word, depth, owner, users, kind;
    } start;
    if (process_memory_read(memory, mutex, &start, sizeof start) != sizeof start)
        return false;
    *owner = start.users > 0 ? start.owner : BETWEEN_HOLDERS;
    /* libc's inner locks are one word, with other things after it. */
    return start.kind < KINDS && start.users < MOST_USERS && (start.users > 0 || start.owner == 0);
}

struct tracked_thread *holders_find_thread(struct tasks *tasks, struct tracked_thread *waiter,
                                           uint32_t inner_tid)
{
    struct tracked_thread *found = NULL;
    if (inner_tid == 0)
        return NULL;
    if (tasks_inner_tid(waiter) == waiter->tid)
        found = tasks_find_thread(tasks, inner_tid);
    for (uint32_t i = 0; tasks_inner_tid(waiter) != waiter->tid && i < tasks->threads.count; i++) {
        struct tracked_thread *other = &tasks->threads.at[i];
        if (other->tid != 0 && other->process == waiter->process &&
            tasks_inner_tid(other) == inner_tid)
            found = other;
    }
    return found && found->ended_ns == 0 ? found : NULL;
}
