#include "sample/waits/waits.h"

#include "os/os.h"
#include "sample/waits/holders.h"

#include <stdlib.h>

#define BETWEEN_HOLDERS_ROW "(between holders)"

enum {
    STACK_READ = 32 << 10,
    BUSY_FOR_NS = 200000000, /* after a new wait, looks are frequent for so long */
    IDLE_AFTER_NS = 100000000,
    LOOK_AT_IDLE_NS = 10000000,
    MORE_FOR_EACH_IDLE_NS = 100000,
    REST_FOR_WORK = 15
};

static struct builder *builder_of(const struct waits *waits)
{
    return waits->pools->builder;
}

static struct tracked_process *process_of(const struct waits *waits,
                                          const struct tracked_thread *thread)
{
    return &waits->tasks->processes.at[thread->process];
}

bool waits_start(struct waits *waits, uint32_t pid, uint32_t tid)
{
    static const char *const names[WAITS_MEASURES] = {WAIT_NAME, WALL_NAME, "lock", "held"};
    struct thread_files files = {.pid = pid, .tid = tid};
    struct thread_files own = {.pid = (uint32_t)getpid(), .tid = (uint32_t)gettid()};
    bool is_readable = blocked_read_schedule(&own, &(struct schedule){0}) &&
                       blocked_read_call(&files, &(struct blocked_call){0}) != STATE_HIDDEN;
    blocked_close(&files);
    blocked_close(&own);
    for (size_t i = 0; is_readable && i < WAITS_MEASURES; i++) {
        const struct measure kind = {.quality = QUALITY_SAMPLED, .known = KNOWN_ON_PATHS};
        uint32_t column =
            builder_add_measure(builder_of(waits), text_of_string(names[i]), "", kind);
        waits->first_column = i == 0 ? column : waits->first_column;
    }
    waits->busy_until_ns = os_now_ns() + BUSY_FOR_NS;
    return is_readable;
}

static void charge(const struct waits *waits, struct built_path path, uint32_t measure, uint64_t ns)
{
    builder_charge_step(builder_of(waits), path.thread, path.step, waits->first_column + measure,
                        ns);
}

static struct built_path row_below(const struct waits *waits, struct built_path path,
                                   const char *row)
{
    path.step = paths_find_row(builder_of(waits), path.thread, path.step, row);
    return path;
}

/* The wait ended at about `end_ns`. */
static void charge_wait(const struct waits *waits, struct built_path path, enum wait_kind kind,
                        uint64_t ns, uint64_t end_ns)
{
    charge(waits, path, WAITS_WAIT, ns);
    tracer_add_wait(waits->tracer, path, kind, ns, end_ns);
}

static void charge_place(struct waits *waits, struct thread_waits *own, uint64_t ns,
                         uint64_t end_ns)
{
    const struct wait_place *place = &own->place;
    own->charged_ns += ns;
    charge_wait(waits, place->path, place->cause.kind, ns, end_ns);
    if (place->cause.kind != WAIT_LOCK)
        return;
    charge(waits, (struct built_path){place->path.thread, place->waiter_step}, WAITS_LOCK, ns);
    if (place->holder.thread != NO_INDEX)
        charge(waits, place->holder, WAITS_HELD, ns);
    builder_has_memory(builder_of(waits), locks_charge(&waits->locks, place, ns));
}

static void charge_unsampled(const struct waits *waits, struct tracked_thread *thread, uint64_t ns)
{
    thread->waits.charged_ns += ns;
    if (ns > 0)
        charge_wait(waits, row_below(waits, (struct built_path){thread->built, 0}, UNSAMPLED_ROW),
                    WAIT_OTHER, ns, thread->waits.last_ns);
}

static uint64_t uncharged_queued_ns(const struct thread_waits *own)
{
    return ticks_since(own->last.queued_ns - own->first.queued_ns, own->queued_charged_ns);
}

/* The kernel adds this up for us. It is charged to what the thread then did, or else last did. */
static void charge_wait_for_cpu(const struct waits *waits, struct tracked_thread *thread)
{
    struct thread_waits *own = &thread->waits;
    uint64_t ns = uncharged_queued_ns(own);
    struct built_path path =
        own->has_last_step ? own->last_step : (struct built_path){thread->built, 0};
    own->queued_charged_ns += ns;
    if (ns > 0)
        charge_wait(waits, row_below(waits, path, wait_words[WAIT_CPU].row), WAIT_CPU, ns,
                    own->last_ns);
}

/* The time for which it was blocked, and that no place has yet. */
static uint64_t uncharged_ns(const struct thread_waits *own)
{
    return ticks_since(own->last_ns - own->first_ns, own->last.run_ns - own->first.run_ns +
                                                         own->last.queued_ns -
                                                         own->first.queued_ns + own->charged_ns);
}

static void count_sample(const struct waits *waits, const struct tracked_thread *thread)
{
    uint64_t *counts = &builder_of(waits)
                            ->processes.at[process_of(waits, thread)->built]
                            .samples_by_column[waits->first_column];
    counts[WAITS_WAIT]++;
    counts[WAITS_LOCK] += thread->waits.place.cause.kind == WAIT_LOCK;
}

static bool is_in_own_library(const struct waits *waits)
{
    const struct unwinder *unwinder = waits->unwinder;
    const struct module *module =
        unwinder->stack.points.count > 0
            ? unwinder->modules->points.at[unwinder->stack.points.at[0]].module
            : NULL;
    return module && module->role == MODULE_COUNTER;
}

/* Returns false if it has run meanwhile, so that its stack may be of another moment. */
static bool find_place(struct waits *waits, struct tracked_thread *thread,
                       const struct blocked_call *call)
{
    struct tracked_process *process = process_of(waits, thread);
    struct process_memory *memory = &waits->unwinder->walker.code.memory;
    struct builder *builder = builder_of(waits);
    struct thread_waits *own = &thread->waits;
    struct sample sample = {process->pid,
                            thread->tid,
                            own->last_ns,
                            .has_registers = CPU_CAN_UNWIND,
                            .has_few_registers = true,
                            .chain = &call->next_instruction,
                            .chain_length = 1};
    struct schedule after;
    if (!builder_has_memory(builder, ARRAY_FILL(waits->stack, STACK_READ)))
        return false;
    memory->pid = process->pid;
    memory->tid = thread->tid;
    sample.stack = waits->stack.at;
    sample.stack_size =
        process_memory_read(memory, call->stack_pointer, waits->stack.at, STACK_READ);
    const struct built_path zones = open_zones_now(waits->zones, thread, thread->built);
    if (!blocked_read_schedule(&own->files, &after) || after.turns != own->last.turns)
        return false;
    sample.registers.values[REGISTER_STACK] = call->stack_pointer;
    sample.registers.values[REGISTER_PC] = call->next_instruction;
    waits->paths->modules->now_ns = sample.time_ns;
    unwind(waits->unwinder, &sample, &process->space);
    waits->unwinder->stack.is_whole &= waits->unwinder->stack.points.count > 0;
    /* Only once in a while, since its mappings may not explain it either. */
    if (waits->hears_late_of_code && !waits->unwinder->stack.is_whole &&
        ticks_since(own->last_ns, process->mappings_read_ns) > NS_PER_SECOND) {
        process->has_unknown_code = true;
        return false;
    }
    struct wait_place place = {wait_cause_find(call, waits->unwinder),
                               paths_find(waits->paths, zones, &waits->unwinder->stack),
                               .holder.thread = NO_INDEX};
    if (builder->failure != BUILDER_WORKS)
        return false;
    if (is_in_own_library(waits))
        place.cause = (struct wait_cause){.kind = WAIT_LAPSE};
    place.waiter_step = call_site_own_step(
        builder->profile, &builder->threads.at[thread->built].thread, place.path.step);
    if (place.cause.kind == WAIT_LOCK)
        place.lock = locks_find(&waits->locks, waits->paths->modules, process, place.cause.lock);
    place.path = row_below(waits, place.path, wait_words[place.cause.kind].row);
    own->place = place;
    return builder->failure == BUILDER_WORKS;
}

/* One that began under our eyes has an account from its start. */
static void begin_account(struct tracked_thread *thread, struct schedule now, uint64_t now_ns)
{
    struct thread_waits *own = &thread->waits;
    bool is_older = cpu_time_sum(thread->account.before) > 0;
    own->first = own->last = is_older ? now : (struct schedule){0};
    own->first_ns = own->last_ns = is_older ? now_ns : smaller_of(thread->start_ns, now_ns);
}

/* Finds out whether it is blocked now, and where. A wait that has ended gets its likely rest. */
static bool update(struct waits *waits, struct tracked_thread *thread)
{
    struct thread_waits *own = &thread->waits;
    struct schedule now;
    struct blocked_call call;
    own->files.pid = process_of(waits, thread)->pid;
    own->files.tid = thread->tid;
    if (!blocked_read_schedule(&own->files, &now) ||
        !builder_has_memory(builder_of(waits),
                            pools_place(waits->pools, process_of(waits, thread), thread)))
        return false;
    uint64_t now_ns = os_now_ns();
    if (own->last_ns == 0)
        begin_account(thread, now, now_ns);
    uint64_t gap_ns = now_ns - own->last_ns;
    bool has_run = now.turns != own->last.turns || now.run_ns != own->last.run_ns;
    bool has_woken_once = now.turns == own->last.turns + 1;
    own->last = now;
    own->last_ns = now_ns;
    own->longest_gap_ns = larger_of(own->longest_gap_ns, gap_ns);
    if (own->is_blocked && !has_run)
        return true;
    enum blocked_state state = blocked_read_call(&own->files, &call);
    uint64_t rest_ns = smaller_of(uncharged_ns(own),
                                  has_woken_once && state != STATE_BLOCKED ? gap_ns : gap_ns / 2);
    if (own->is_blocked)
        charge_place(waits, own, rest_ns, now_ns - gap_ns + rest_ns);
    own->ran_ns = has_run || own->ran_ns == 0 ? now_ns : own->ran_ns;
    if (state == STATE_HIDDEN && !own->is_hidden)
        waits->hidden_tid = thread->tid;
    own->is_hidden |= state == STATE_HIDDEN;
    own->is_blocked = state == STATE_BLOCKED && find_place(waits, thread, &call);
    if (state == STATE_BLOCKED)
        waits->busy_until_ns = now_ns + BUSY_FOR_NS;
    return own->is_blocked;
}

static struct built_path path_of_running(struct waits *waits, struct tracked_thread *holder)
{
    struct process_memory *memory = &waits->unwinder->walker.code.memory;
    struct stack_bytes bytes = {0};
    struct call_stack stack = {0};
    if (holder->waits.recent)
        recent_stacks_locate(holder->waits.recent, &bytes);
    if (bytes.size > 0) {
        memory->pid = process_of(waits, holder)->pid;
        memory->tid = holder->tid;
        bytes.bytes = waits->stack.at;
        bytes.size = process_memory_read(memory, bytes.address, waits->stack.at, bytes.size);
        stack = recent_stacks_match(holder->waits.recent, bytes);
    }
    const struct built_path zones = open_zones_now(waits->zones, holder, holder->built);
    return stack.points.count == 0 ? row_below(waits, zones, UNSAMPLED_ROW)
                                   : paths_find(waits->paths, zones, &stack);
}

static bool read_owner(struct waits *waits, const struct tracked_thread *waiter, uint32_t *owner)
{
    struct process_memory *memory = &waits->unwinder->walker.code.memory;
    memory->pid = process_of(waits, waiter)->pid;
    memory->tid = waiter->tid;
    return holders_read_owner(memory, waiter->waits.place.cause.lock, owner);
}

/* A lock may change hands while its holder's stack is read, and then it is tried again. */
static void find_holder(struct waits *waits, struct tracked_thread *waiter)
{
    enum { ATTEMPTS = 3 };
    struct wait_place place = waiter->waits.place;
    uint32_t owner = BETWEEN_HOLDERS;
    process_of(waits, waiter)->has_contended_lock = true;
    bool is_mutex = read_owner(waits, waiter, &owner);
    place.holder.thread = NO_INDEX;
    for (uint32_t attempt = 0, earlier = ~owner; is_mutex && attempt < ATTEMPTS && owner != earlier;
         attempt++) {
        struct tracked_thread *holder = holders_find_thread(waits->tasks, waiter, owner);
        place.holder_tid = holder ? holder->tid : 0;
        if (holder && (holder == waiter || update(waits, holder)))
            place.holder = holder->waits.place.path;
        else if (holder && holder->built != NO_INDEX)
            place.holder = path_of_running(waits, holder);
        else
            place.holder =
                row_below(waits, (struct built_path){waiter->built, 0},
                          owner == BETWEEN_HOLDERS ? BETWEEN_HOLDERS_ROW : UNSAMPLED_ROW);
        earlier = owner;
        read_owner(waits, waiter, &owner);
    }
    waiter->waits.place = place;
}

/* The news of a thread's start may come after the wait for its end was found. */
static void find_joined(struct waits *waits, struct tracked_thread *waiter)
{
    struct wait_place *place = &waiter->waits.place;
    const struct tracked_thread *joined =
        holders_find_thread(waits->tasks, waiter, place->cause.joined_tid);
    place->holder_tid = joined ? joined->tid : 0;
}

static void look_at(struct waits *waits, struct tracked_thread *thread)
{
    /* More than that is time for which the machine itself was stopped. */
    enum { MOST_GAPS_UNSEEN = 12 };
    struct thread_waits *own = &thread->waits;
    if (!update(waits, thread)) {
        if (own->is_hidden && thread->built != NO_INDEX)
            charge_unsampled(waits, thread, uncharged_ns(own));
        return;
    }
    if (own->place.cause.may_be_mutex)
        find_holder(waits, thread);
    else if (own->place.cause.kind == WAIT_THREAD && own->place.holder_tid == 0)
        find_joined(waits, thread);
    charge_wait_for_cpu(waits, thread);
    charge_unsampled(waits, thread,
                     ticks_since(uncharged_ns(own), MOST_GAPS_UNSEEN * own->longest_gap_ns));
    charge_place(waits, own, uncharged_ns(own), own->last_ns);
    count_sample(waits, thread);
    own->longest_gap_ns = 0;
    own->blocked_ns = own->last_ns;
}

static bool is_idle(const struct thread_waits *own)
{
    return own->is_blocked && own->last_ns - own->ran_ns > IDLE_AFTER_NS &&
           own->place.cause.kind != WAIT_LOCK;
}

void waits_look(struct waits *waits, bool at_all)
{
    uint64_t began_ns = os_now_ns();
    uint64_t idle_gap_ns = LOOK_AT_IDLE_NS + waits->idle_threads * (uint64_t)MORE_FOR_EACH_IDLE_NS;
    uint32_t busy_threads = 0;
    uint32_t looks = 0;
    if (waits->first_column == 0 || (began_ns < waits->due_ns && !at_all))
        return;
    waits->idle_threads = 0;
    for (uint32_t i = 0; i < waits->tasks->threads.count; i++) {
        struct tracked_thread *thread = &waits->tasks->threads.at[i];
        /* Before its first exec, the program is still lapse. */
        if (thread->tid == 0 || thread->ended_ns != 0 ||
            (process_of(waits, thread)->space.count == 0 &&
             !process_of(waits, thread)->has_begun_program))
            continue;
        bool was_idle = is_idle(&thread->waits);
        waits->idle_threads += was_idle;
        busy_threads += !was_idle;
        if (at_all || !was_idle || began_ns - thread->waits.last_ns >= idle_gap_ns) {
            look_at(waits, thread);
            looks++;
        }
        if (at_all && thread->built != NO_INDEX)
            charge_wait_for_cpu(waits, thread);
    }
    uint64_t ended_ns = os_now_ns();
    /* Reading a binary for the first time is no reason to rest. */
    enum { LONGEST_LOOK_NS = 50000 };
    uint64_t look_ns = smaller_of((ended_ns - began_ns) / larger_of(looks, 1), LONGEST_LOOK_NS);
    waits->due_ns = ended_ns + NS_PER_SECOND / 1000 / 2 + REST_FOR_WORK * look_ns * busy_threads;
    builder_has_memory(builder_of(waits), builder_of(waits)->failure == BUILDER_WORKS &&
                                              locks_find_deadlocks(&waits->locks, waits->tasks,
                                                                   builder_of(waits), ended_ns));
}

/* By chance, so that it is in step with nothing. */
int waits_patience_ms(const struct waits *waits)
{
    bool is_busy = waits->first_column != 0 && os_now_ns() < waits->busy_until_ns;
    return (is_busy ? 1 : 8) + (int)((hash_with(0, waits->due_ns) >> 32) % 3);
}

void waits_note_sample(struct waits *waits, struct tracked_thread *thread, struct built_path path)
{
    struct thread_waits *own = &thread->waits;
    if (waits->first_column == 0)
        return;
    own->last_step = path;
    own->has_last_step = true;
    charge_wait_for_cpu(waits, thread);
    if (!process_of(waits, thread)->has_contended_lock)
        return;
    own->recent = own->recent ? own->recent : calloc(1, sizeof *own->recent);
    builder_has_memory(builder_of(waits),
                       own->recent && recent_stacks_add(own->recent, &waits->unwinder->stack));
}

/* Short waits are charged when the thread is next found in one, but that may never be. */
struct track_limits waits_limits(const struct waits *waits, const struct tracked_thread *thread,
                                 uint64_t time_ns)
{
    enum { LONGEST_DELAY_NS = 2000000000 };
    const struct thread_waits *own = &thread->waits;
    if (waits->first_column == 0)
        return (struct track_limits){.until_ns = time_ns};
    uint64_t charged_ns =
        ticks_since(own->last_ns, own->blocked_ns) < BUSY_FOR_NS ? own->blocked_ns : own->last_ns;
    return (struct track_limits){time_ns -
                                     smaller_of(ticks_since(time_ns, charged_ns), LONGEST_DELAY_NS),
                                 uncharged_queued_ns(own), .knows_waits = true};
}

void waits_forget_paths(struct thread_waits *own)
{
    own->is_blocked = own->has_last_step = false;
    own->place = (struct wait_place){0};
}

void waits_finish_thread(struct waits *waits, struct tracked_thread *thread)
{
    /* Every thread ends between two looks. A row for so little would say nothing. */
    enum { LEAST_PART = 50 };
    struct thread_waits *own = &thread->waits;
    const struct thread_account *account = &thread->account;
    bool is_older = cpu_time_sum(account->before) > 0;
    if (waits->first_column == 0 || thread->ended_ns <= own->last_ns ||
        (own->last_ns == 0 && (is_older || account->told_ns == 0)))
        return;
    if (own->last_ns == 0)
        begin_account(thread, (struct schedule){0}, thread->ended_ns);
    uint64_t gap_ns = thread->ended_ns - own->last_ns;
    uint64_t used_ns =
        account->told_ns ? account->told_ns + own->first.run_ns : cpu_time_sum(account->seen);
    /* Unless its CPU time is known, a thread that was running may have gone on to its end. */
    own->last.run_ns = account->told_ns || own->is_blocked ? larger_of(own->last.run_ns, used_ns)
                                                           : own->last.run_ns + gap_ns;
    own->last_ns = thread->ended_ns;
    charge_wait_for_cpu(waits, thread);
    uint64_t rest_ns =
        smaller_of(uncharged_ns(own), own->is_blocked ? gap_ns : own->longest_gap_ns / 2);
    if (own->place.path.step != 0)
        charge_place(waits, own, rest_ns, own->blocked_ns + rest_ns);
    if (uncharged_ns(own) > (own->last_ns - own->first_ns) / LEAST_PART)
        charge_unsampled(waits, thread, uncharged_ns(own));
}

void waits_settle(const struct waits *waits, struct builder *copy)
{
    const uint32_t first = waits->first_column;
    if (first == 0 || copy->failure != BUILDER_WORKS)
        return;
    for (uint32_t at = 0; at < copy->threads.count; at++) {
        const struct profile_thread *thread = &copy->threads.at[at].thread;
        for (uint32_t i = 0; i < thread->steps.count; i++)
            builder_charge_step(copy, at, i, first + WAITS_WALL,
                                step_figures(thread, i)[COLUMN_CPU] +
                                    step_figures(thread, i)[first + WAITS_WAIT]);
    }
    for (uint32_t at = 0; at < copy->processes.count; at++) {
        struct profile_process *process = &copy->processes.at[at];
        uint64_t *counts = &process->samples_by_column[first];
        counts[WAITS_WALL] = process->samples + counts[WAITS_WAIT];
        counts[WAITS_HELD] = counts[WAITS_LOCK];
        for (size_t i = 0; i < WAITS_MEASURES; i++)
            counts[i]++;
        process->samples_by_column[COLUMN_CPU] = process->samples + 1;
    }
    locks_settle(&waits->locks, copy);
}

void waits_free(struct waits *waits)
{
    locks_free(&waits->locks);
    free(waits->stack.at);
}
