#include "sample/memory/allocations.h"

#include <errno.h>
#include <signal.h>

static struct builder *builder_of(const struct allocations *allocations)
{
    return allocations->pools->builder;
}

static struct tracked_thread *thread_of(const struct allocations *allocations,
                                        const struct account_owner *owner)
{
    struct tracked_thread *thread = tasks_find_thread(allocations->tasks, owner->facts.tid);
    return thread && allocations->tasks->processes.at[thread->process].pid == owner->facts.pid &&
                   (owner->row == NO_INDEX || owner->start_ns == thread->start_ns)
               ? thread
               : NULL;
}

/* A thread that the tracker does not know, as in another namespace, is counted with the first. */
static struct allocating_thread identify(struct allocations *allocations,
                                         struct account_owner *owner)
{
    struct tracked_thread *thread = thread_of(allocations, owner);
    struct tracked_process *process =
        thread ? &allocations->tasks->processes.at[thread->process] : NULL;
    if (thread && owner->row == NO_INDEX && pools_place(allocations->pools, process, thread)) {
        owner->row = thread->built;
        owner->start_ns = thread->start_ns;
        allocations->heaps.at[owner->heap].built = process->is_pooled ? NO_INDEX : process->built;
    }
    return (struct allocating_thread){process,
                                      owner->facts.tid,
                                      owner->facts.image,
                                      {owner->row == NO_INDEX ? 0 : owner->row, 0}};
}

/* A process keeps its heap across exec, for its peak and its track. */
static uint32_t find_heap(struct allocations *allocations, struct account_facts facts,
                          uint64_t time_ns)
{
    uint32_t *index = index_map_slot(&allocations->heaps_by_pid, facts.pid);
    if (index && *index != NO_INDEX && allocations->heaps.at[*index].pid != facts.pid)
        *index = NO_INDEX;
    for (uint32_t i = 0; index && *index == NO_INDEX && i < allocations->heaps.count; i++)
        if (allocations->heaps.at[i].pid == 0 && allocations->heaps.at[i].built == NO_INDEX)
            *index = i;
    if (!ARRAY_APPEND_IF_NEW(allocations->heaps, index, (struct process_heap){.built = NO_INDEX}))
        return NO_INDEX;
    struct process_heap *found = &allocations->heaps.at[*index];
    bool is_new_image = found->image != facts.image;
    found->pid = facts.pid;
    found->image = facts.image;
    found->accounts++;
    return !is_new_image || heap_empty(&found->heap, time_ns) ? *index : NO_INDEX;
}

static struct account_owner *open_account(struct allocations *allocations, uint32_t number,
                                          uint64_t time_ns)
{
    const struct allocation_account *account = &allocations->ring.log->accounts[number];
    struct account_facts facts = {account->pid, account->tid, account->image};
    if (facts.pid == 0 || facts.tid == 0)
        return NULL;
    uint32_t heap = find_heap(allocations, facts, time_ns);
    if (!builder_has_memory(builder_of(allocations),
                            heap != NO_INDEX && ARRAY_FILL(allocations->owners, number + 1) &&
                                ARRAY_APPEND(allocations->open_accounts, number)))
        return NULL;
    allocations->owners.at[number] = (struct account_owner){facts, NO_INDEX, .heap = heap};
    identify(allocations, &allocations->owners.at[number]);
    return &allocations->owners.at[number];
}

static bool add_block(struct allocations *allocations, struct account_owner *owner,
                      struct ring_entry entry)
{
    struct allocating_thread thread = identify(allocations, owner);
    if (thread.process)
        thread.zones =
            open_zones_at(allocations->zones, thread_of(allocations, owner), thread.zones.thread,
                          (struct region_moment){entry.at->ticks, entry.at->time_ns});
    struct block block = {entry.at->address,
                          .site = callers_find_site(&allocations->callers, entry, thread)};
    if (block.site == NO_INDEX)
        return true;
    uint32_t process = builder_of(allocations)->threads.at[thread.zones.thread].thread.process;
    if (!ARRAY_FILL(allocations->samples, process + 1))
        return false;
    allocations->samples.at[process]++;
    block.bytes =
        sites_add_block(&allocations->sites, block.site, entry.at->size, entry.at->weight);
    return heap_add(&allocations->heaps.at[owner->heap].heap, block, entry.at->time_ns);
}

static bool is_open(const struct allocations *allocations, uint32_t number)
{
    return number < allocations->owners.count && allocations->owners.at[number].facts.tid != 0;
}

/* Returns false without memory. */
static bool read_entry(struct allocations *allocations, struct ring_entry entry)
{
    uint32_t number = entry.at->account % ACCOUNTS;
    struct account_owner *owner = is_open(allocations, number)
                                      ? &allocations->owners.at[number]
                                      : open_account(allocations, number, entry.at->time_ns);
    if (!owner)
        return true;
    struct heap *heap = &allocations->heaps.at[owner->heap].heap;
    if (entry.kind == ENTRY_OWN_MALLOC)
        allocations->unseen_pid =
            owner->facts.tid == owner->facts.pid ? owner->facts.pid : allocations->unseen_pid;
    else if (allocations->sites.first_column == 0)
        sites_add_measures(&allocations->sites, builder_of(allocations),
                           allocations->ring.log->takes_all);
    if (entry.kind == ENTRY_WITH_CALLS || entry.kind == ENTRY_WITH_STACK)
        return add_block(allocations, owner, entry);
    if (entry.kind == ENTRY_FREED)
        return heap_remove(heap, entry.at->address, entry.at->time_ns, &owner->last_freed);
    if (entry.kind == ENTRY_POOL_FREED)
        return heap_remove_pool(heap, entry.at->address, entry.at->time_ns);
    return entry.kind != ENTRY_FREED_IN_VAIN || owner->last_freed.address != entry.at->address ||
           heap_add(heap, owner->last_freed, entry.at->time_ns);
}

void allocations_read(struct allocations *allocations, uint64_t until_ns)
{
    /* A program that outlives the run may go on writing for ever. */
    uint64_t end = allocations->ring.position + RING_WORDS;
    for (struct ring_entry entry; allocations_are_on(allocations) &&
                                  allocations->ring.position < end &&
                                  (entry = ring_next(&allocations->ring, until_ns)).at;)
        if (builder_has_memory(builder_of(allocations), true))
            builder_has_memory(builder_of(allocations), read_entry(allocations, entry));
}

static bool add_sums(row_sums_list *sums, const struct allocations *allocations, uint32_t number)
{
    const struct allocation_account *account = &allocations->ring.log->accounts[number];
    uint32_t row = is_open(allocations, number) ? allocations->owners.at[number].row : 0;
    row = row == NO_INDEX ? 0 : row;
    if (!ARRAY_FILL(*sums, row + 1))
        return false;
    sums->at[row].of[MEMORY_ALLOCATED] += load_relaxed(&account->bytes);
    sums->at[row].of[MEMORY_ALLOCATIONS] += load_relaxed(&account->count);
    return true;
}

static void close_account(struct allocations *allocations, uint32_t number)
{
    struct allocation_account *account = &allocations->ring.log->accounts[number];
    struct process_heap *process = &allocations->heaps.at[allocations->owners.at[number].heap];
    builder_has_memory(builder_of(allocations),
                       add_sums(&allocations->ended_sums, allocations, number));
    allocations->owners.at[number] = (struct account_owner){0};
    account->count = account->bytes = account->tid = 0;
    store_release(&account->is_taken, false);
    process->accounts--;
}

/* Of an ended process only the track stays, and not even that of one among very many. */
static void settle_if_ended(struct allocations *allocations, struct process_heap *process)
{
    if (process->pid == 0 || process->accounts > 0 ||
        tasks_find_process(allocations->tasks, process->pid))
        return;
    struct process_heap ended = {.built = process->built};
    sites_settle_heap(&allocations->sites, &process->heap);
    if (ended.built != NO_INDEX) {
        ended.heap.track = process->heap.track;
        process->heap.track.at = NULL;
    }
    heap_free(&process->heap);
    *process = ended;
}

void allocations_tend(struct allocations *allocations)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < allocations->open_accounts.count; i++) {
        uint32_t number = allocations->open_accounts.at[i];
        struct account_owner *owner = &allocations->owners.at[number];
        if (!identify(allocations, owner).process && allocations->ring.stuck_from_ns == 0 &&
            tgkill((pid_t)owner->facts.pid, (pid_t)owner->facts.tid, 0) != 0 && errno == ESRCH &&
            owner->row != NO_INDEX)
            close_account(allocations, number);
        else
            allocations->open_accounts.at[kept++] = number;
    }
    allocations->open_accounts.count = kept;
    for (uint32_t i = 0; i < allocations->heaps.count; i++)
        settle_if_ended(allocations, &allocations->heaps.at[i]);
}

static void add_track(const struct allocations *allocations, const struct process_heap *from,
                      struct builder *copy)
{
    struct profile_process *process = &copy->processes.at[from->built];
    struct profile_counter counter = {.name =
                                          builder_text(copy, text_of_string(MEMORY_TRACK_NAME))};
    uint64_t start_ns = process->facts.start_wall_ns - allocations->pools->wall_ahead_ns;
    uint64_t ticks = 0;
    if (process->counters.count > 0)
        return;
    for (uint32_t i = 0; i < from->heap.track.count; i++) {
        struct counter_change change = from->heap.track.at[i];
        ticks = change.ticks = ticks_since(change.ticks, start_ns);
        counter.values.last = change.values.last;
        counter.values.max =
            change.values.max > counter.values.max ? change.values.max : counter.values.max;
        builder_has_memory(copy, ARRAY_APPEND(process->counter_changes, change));
    }
    double last = counter.values.last;
    struct counter_change end = {.ticks = larger_of(ticks, process->elapsed_ticks),
                                 .values = {last, last, last}};
    builder_has_memory(copy, ARRAY_APPEND(process->counter_changes, end) &&
                                 ARRAY_APPEND(process->counters, counter));
}

void allocations_charge(const struct allocations *allocations, struct builder *copy)
{
    const uint32_t first = allocations->sites.first_column;
    row_sums_list sums = {0};
    if (first == 0 || !builder_has_memory(copy, ARRAY_FILL(sums, copy->threads.count)))
        return;
    for (uint32_t row = 0; row < sums.count && row < allocations->ended_sums.count; row++)
        sums.at[row] = allocations->ended_sums.at[row];
    for (uint32_t i = 0; i < allocations->open_accounts.count; i++)
        add_sums(&sums, allocations, allocations->open_accounts.at[i]);
    /* A thread whose entries were all lost has still kept its account. */
    bool has_lost = load_relaxed(&allocations->ring.log->lost) > 0;
    for (uint32_t i = 0; has_lost && i < ring_accounts_used(&allocations->ring); i++)
        if (!is_open(allocations, i))
            add_sums(&sums, allocations, i);
    sites_charge(&allocations->sites, &sums, copy);
    free(sums.at);
    for (uint32_t i = 0; i < allocations->heaps.count; i++) {
        sites_charge_heap(&allocations->sites, &allocations->heaps.at[i].heap, copy);
        if (allocations->heaps.at[i].built != NO_INDEX)
            add_track(allocations, &allocations->heaps.at[i], copy);
    }
    for (uint32_t at = 0; at < copy->processes.count; at++) {
        uint64_t *counts = copy->processes.at[at].samples_by_column;
        bool is_sampled = !allocations->ring.log->takes_all && at < allocations->samples.count;
        counts[COLUMN_CPU] = copy->processes.at[at].samples + 1;
        for (size_t i = 0; i < MEMORY_MEASURES; i++)
            counts[first + i] = 1 + (is_sampled ? allocations->samples.at[at] : 0);
    }
}

void allocations_free(struct allocations *allocations)
{
    for (uint32_t i = 0; i < allocations->heaps.count; i++)
        heap_free(&allocations->heaps.at[i].heap);
    free(allocations->heaps.at);
    free(allocations->owners.at);
    free(allocations->open_accounts.at);
    free(allocations->ended_sums.at);
    free(allocations->samples.at);
    free(allocations->callers.recent);
    index_map_free(&allocations->heaps_by_pid);
    sites_free(&allocations->sites);
    ring_close(&allocations->ring);
}
