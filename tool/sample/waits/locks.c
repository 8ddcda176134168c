#include "sample/waits/locks.h"

#include <stdlib.h>

enum { MOST_LOCKS = 4096, LOCKS_KEPT = 20, PARTS_KEPT = 8, FUNCTIONS_NAMED = 3 };

/* A binary's variables lie after its code. */
static uint32_t name_lock(struct modules *modules, const struct tracked_process *process,
                          uint64_t address)
{
    const struct code_mapping *code = NULL;
    for (uint32_t i = 0; i < process->space.count && process->space.at[i].start <= address; i++)
        code = process->space.at[i].module->is_generated ? code : &process->space.at[i];
    return code ? modules_variable_after(modules, code->module, code->file_offset,
                                         address - code->start, process->pid)
                : NO_INDEX;
}

uint32_t locks_find(struct locks *locks, struct modules *modules,
                    const struct tracked_process *process, uint64_t address)
{
    if (locks->all.count >= MOST_LOCKS &&
        index_map_get(&locks->by_address, hash_with(process->built, address)) == NO_INDEX)
        address = 0;
    uint32_t *index = index_map_slot(&locks->by_address, hash_with(process->built, address));
    if (index && *index != NO_INDEX)
        return *index;
    struct known_lock lock = {address, 0, process->built, name_lock(modules, process, address)};
    return builder_has_memory(modules->builder, ARRAY_APPEND_IF_NEW(locks->all, index, lock))
               ? *index
               : NO_INDEX;
}

static bool charge_part(struct locks *locks, struct lock_part part)
{
    uint32_t *index = index_map_slot(
        &locks->parts_by_path, hash_bytes(0, (const char *)&part, offsetof(struct lock_part, ns)));
    uint64_t ns = part.ns;
    part.ns = 0;
    if (!ARRAY_APPEND_IF_NEW(locks->parts, index, part))
        return false;
    locks->parts.at[*index].ns += ns;
    return true;
}

bool locks_charge(struct locks *locks, const struct wait_place *place, uint64_t ns)
{
    const struct built_path waiter = {place->path.thread, place->waiter_step};
    if (place->lock == NO_INDEX)
        return false;
    locks->all.at[place->lock].ns += ns;
    return charge_part(locks, (struct lock_part){place->lock, LOCK_WAITER, waiter, ns}) &&
           (place->holder.thread == NO_INDEX ||
            charge_part(locks, (struct lock_part){place->lock, LOCK_HOLDER, place->holder, ns}));
}

static struct call_site site_of(const struct builder *builder, struct built_path path)
{
    return call_site_of_step(builder->profile, &builder->threads.at[path.thread].thread, path.step,
                             FUNCTIONS_NAMED);
}

/* The thread that a thread has been waiting for, with no end in sight; or NULL. */
static const struct tracked_thread *awaited_by(const struct tasks *tasks,
                                               const struct tracked_thread *thread)
{
    enum { STILL_FOR_NS = 200000000 };
    const struct thread_waits *waits = &thread->waits;
    bool is_stuck = thread->tid != 0 && thread->ended_ns == 0 && waits->is_blocked &&
                    !waits->place.cause.has_timeout && waits->place.holder_tid != 0 &&
                    waits->last_ns - waits->ran_ns > STILL_FOR_NS;
    return is_stuck ? tasks_find_thread(tasks, waits->place.holder_tid) : NULL;
}

static bool is_known_deadlocked(const struct locks *locks, uint32_t tid)
{
    for (uint32_t i = 0; i < locks->deadlocked.count; i++)
        if (locks->deadlocked.at[i].finding.tid == tid)
            return true;
    return false;
}

static bool add_deadlocked(struct locks *locks, const struct tasks *tasks,
                           const struct builder *builder, const struct tracked_thread *thread)
{
    const struct wait_place *place = &thread->waits.place;
    const struct known_lock *lock =
        place->cause.kind == WAIT_LOCK ? &locks->all.at[place->lock] : NULL;
    struct profile_lock finding = {
        .address = place->cause.lock,
        .name = lock ? lock->name : NO_INDEX,
        .role = LOCK_DEADLOCKED,
        .tid = thread->tid,
        .holder_tid = place->holder_tid,
        .site = site_of(builder, (struct built_path){place->path.thread, place->waiter_step})};
    return ARRAY_APPEND(locks->deadlocked,
                        (struct deadlocked_thread){tasks->processes.at[thread->process].built,
                                                   thread->waits.ran_ns, thread->waits.last.run_ns,
                                                   finding});
}

/* A kill wakes the threads too, and then the deadlock is still worth telling. */
static bool has_moved_on(const struct tasks *tasks, const struct deadlocked_thread *known)
{
    enum { MORE_THAN_AN_END_NS = 100000000 };
    const struct tracked_thread *thread = tasks_find_thread(tasks, known->finding.tid);
    const struct thread_waits *waits = thread && thread->ended_ns == 0 ? &thread->waits : NULL;
    return waits && (waits->last.run_ns - known->run_ns > MORE_THAN_AN_END_NS ||
                     (waits->is_blocked && waits->place.cause.kind != WAIT_OTHER &&
                      waits->place.holder_tid != known->finding.holder_tid));
}

bool locks_find_deadlocks(struct locks *locks, const struct tasks *tasks,
                          const struct builder *builder, uint64_t now_ns)
{
    enum { LONGEST_CIRCLE = 64 };
    bool succeeded = true;
    for (uint32_t i = 0; i < locks->deadlocked.count; i++)
        if (has_moved_on(tasks, &locks->deadlocked.at[i]))
            locks->deadlocked.count = 0;
    for (uint32_t i = 0; i < tasks->threads.count; i++) {
        const struct tracked_thread *first = &tasks->threads.at[i];
        const struct tracked_thread *next = awaited_by(tasks, first);
        for (int length = 1; next && next != first && length < LONGEST_CIRCLE; length++)
            next = awaited_by(tasks, next);
        if (next != first || is_known_deadlocked(locks, first->tid))
            continue;
        do
            succeeded &= add_deadlocked(locks, tasks, builder, next);
        while ((next = awaited_by(tasks, next)) != first);
    }
    for (uint32_t i = 0; i < locks->deadlocked.count; i++) {
        struct deadlocked_thread *known = &locks->deadlocked.at[i];
        const struct tracked_thread *thread = tasks_find_thread(tasks, known->finding.tid);
        if (thread && thread->ended_ns == 0)
            known->finding.ns = ticks_since(now_ns, known->since_ns);
    }
    return succeeded;
}

typedef ARRAY_OF(struct profile_lock) finding_list;

/*
 * Where a holder took the lock is not on its stack. A function that is known to wait for that lock
 * is the likeliest, and otherwise the innermost of the program's own is named.
 */
static struct call_site site_of_holder(const struct builder *builder, struct built_path path,
                                       const finding_list *waiters)
{
    const struct profile_thread *thread = &builder->threads.at[path.thread].thread;
    for (uint32_t step = path.step; step != 0; step = thread->steps.at[step].from)
        for (uint32_t i = 0; i < waiters->count; i++)
            if (waiters->at[i].site.zones[0] == thread->steps.at[step].zone)
                return site_of(builder, (struct built_path){path.thread, step});
    path.step = call_site_own_step(builder->profile, thread, path.step);
    return site_of(builder, path);
}

static int longest_first(const void *left, const void *right)
{
    const struct profile_lock *a = left;
    const struct profile_lock *b = right;
    return a->ns != b->ns ? compare_numbers(b->ns, a->ns)
                          : memcmp(&a->site, &b->site, sizeof a->site);
}

static bool gather_parts(finding_list *found, const struct locks *locks,
                         const struct builder *builder, uint32_t lock, enum lock_role role,
                         const finding_list *waiters)
{
    struct index_map by_site = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < locks->parts.count; i++) {
        const struct lock_part *part = &locks->parts.at[i];
        if (part->lock != lock || part->role != role)
            continue;
        struct profile_lock finding = {
            locks->all.at[lock].address, 0, locks->all.at[lock].name, role,
            .site = waiters ? site_of_holder(builder, part->path, waiters)
                            : site_of(builder, part->path)};
        uint32_t *index = index_map_slot(
            &by_site, hash_bytes(0, (const char *)&finding.site, sizeof finding.site));
        if ((succeeded = ARRAY_APPEND_IF_NEW(*found, index, finding)) && *index < found->count)
            found->at[*index].ns += part->ns;
    }
    index_map_free(&by_site);
    ARRAY_SORT(*found, longest_first);
    found->count = (uint32_t)smaller_of(found->count, PARTS_KEPT);
    return succeeded;
}

static bool settle_lock(const struct locks *locks, uint32_t index, struct builder *copy)
{
    const struct known_lock *lock = &locks->all.at[index];
    struct profile_process *process = &copy->processes.at[lock->process];
    struct profile_lock whole = {lock->address, lock->ns, lock->name, .role = LOCK_WHOLE};
    finding_list parts[2] = {{NULL, 0, 0}, {NULL, 0, 0}};
    memset(&whole.site, 0xff, sizeof whole.site);
    bool succeeded = ARRAY_APPEND(process->locks, whole) &&
                     gather_parts(&parts[0], locks, copy, index, LOCK_WAITER, NULL) &&
                     gather_parts(&parts[1], locks, copy, index, LOCK_HOLDER, &parts[0]);
    for (size_t role = 0; role < COUNT_OF(parts); role++) {
        for (uint32_t i = 0; succeeded && i < parts[role].count; i++)
            succeeded = ARRAY_APPEND(process->locks, parts[role].at[i]);
        free(parts[role].at);
    }
    return succeeded;
}

static int most_waited_first(const void *left, const void *right, void *all)
{
    const struct known_lock *locks = all;
    return compare_numbers(locks[*(const uint32_t *)right].ns, locks[*(const uint32_t *)left].ns);
}

void locks_settle(const struct locks *locks, struct builder *copy)
{
    uint32_t *ranking = calloc(locks->all.count + 1, sizeof *ranking);
    if (builder_has_memory(copy, ranking != NULL)) {
        for (uint32_t i = 0; i < locks->all.count; i++)
            ranking[i] = i;
        qsort_r(ranking, locks->all.count, sizeof *ranking, most_waited_first, locks->all.at);
        for (uint32_t i = 0; i < smaller_of(locks->all.count, LOCKS_KEPT); i++)
            if (locks->all.at[ranking[i]].ns > 0)
                builder_has_memory(copy, settle_lock(locks, ranking[i], copy));
        for (uint32_t i = 0; i < locks->deadlocked.count; i++) {
            const struct deadlocked_thread *known = &locks->deadlocked.at[i];
            builder_has_memory(
                copy, ARRAY_APPEND(copy->processes.at[known->process].locks, known->finding));
        }
    }
    free(ranking);
}

void locks_free(struct locks *locks)
{
    free(locks->all.at);
    free(locks->parts.at);
    free(locks->deadlocked.at);
    index_map_free(&locks->by_address);
    index_map_free(&locks->parts_by_path);
}
