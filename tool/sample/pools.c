#include "sample/pools.h"

#include "os/os.h"

static const char other_names[] = "(others)";

/* Returns where the pool's index is kept, or NULL. If there are too many, `name` is changed. */
static uint32_t *find_pool(struct index_map *map, uint64_t owner, uint32_t places,
                           const char **name)
{
    uint64_t key = hash_bytes(owner, *name, strlen(*name));
    if (places >= 2 * KEPT_APART && index_map_get(map, key) == NO_INDEX) {
        *name = other_names;
        key = hash_bytes(owner, *name, strlen(*name));
    }
    return index_map_slot(map, key);
}

static uint32_t add_process(struct pools *pools, const struct tracked_process *process,
                            struct text command)
{
    struct builder *builder = pools->builder;
    uint32_t built = builder_add_process(builder, process->pid, command);
    if (builder->failure != BUILDER_WORKS)
        return NO_INDEX;
    builder->processes.at[built].facts.identity = os_random();
    builder->processes.at[built].facts.start_wall_ns = process->start_ns + pools->wall_ahead_ns;
    return built;
}

static uint32_t place_process(struct pools *pools, struct tracked_process *process)
{
    const struct builder *builder = pools->builder;
    const char *name = process->name;
    process->is_pooled = builder->processes.count >= KEPT_APART;
    if (!process->is_pooled)
        return add_process(pools, process,
                           process->command == NO_INDEX
                               ? (struct text){name, strlen(name) + 1}
                               : builder->profile->texts.at[process->command]);
    uint32_t *pool = find_pool(&pools->processes_by_name, 0, builder->processes.count, &name);
    if (pool && *pool == NO_INDEX)
        *pool = add_process(pools, process, (struct text){name, strlen(name) + 1});
    return pool ? *pool : NO_INDEX;
}

static bool is_taken(const struct pools *pools, uint32_t row)
{
    return row < pools->is_taken.count && pools->is_taken.at[row];
}

static uint32_t place_thread(struct pools *pools, const struct tracked_process *process,
                             struct tracked_thread *thread)
{
    struct builder *builder = pools->builder;
    const char *name = thread->name;
    uint32_t places = builder->processes.at[process->built].thread_count;
    thread->is_pooled = process->is_pooled || places >= KEPT_APART;
    if (!thread->is_pooled)
        return builder_add_thread(builder, process->built, thread->tid, text_of_string(name));
    uint32_t *pool = NULL;
    for (uint64_t turn = 0; turn == 0 || (pool && is_taken(pools, *pool)); turn++)
        pool = find_pool(&pools->threads_by_name, hash_with(hash_with(0, process->built), turn),
                         places, &name);
    if (pool && *pool == NO_INDEX)
        *pool = builder_add_thread(builder, process->built, thread->tid, text_of_string(name));
    else if (pool)
        builder->threads.at[*pool].thread.thread_count++;
    if (pool && pools->takes_turns &&
        builder_has_memory(builder, ARRAY_FILL(pools->is_taken, *pool + 1)))
        pools->is_taken.at[*pool] = true;
    return pool ? *pool : NO_INDEX;
}

bool pools_place(struct pools *pools, struct tracked_process *process,
                 struct tracked_thread *thread)
{
    if (process->built == NO_INDEX)
        process->built = place_process(pools, process);
    if (process->built != NO_INDEX && thread->built == NO_INDEX)
        thread->built = place_thread(pools, process, thread);
    return thread->built != NO_INDEX && pools->builder->failure == BUILDER_WORKS;
}

void pools_leave(struct pools *pools, const struct tracked_thread *thread)
{
    if (is_taken(pools, thread->built))
        pools->is_taken.at[thread->built] = false;
}

void pools_free(struct pools *pools)
{
    free(pools->is_taken.at);
    index_map_free(&pools->processes_by_name);
    index_map_free(&pools->threads_by_name);
}
