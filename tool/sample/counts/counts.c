#include "sample/counts/counts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), HEAD_WORDS = sizeof(struct count_block) / WORD };

void counts_start(struct counts *counts, struct count_server *server, struct modules *modules,
                  struct tasks *tasks, struct pools *pools)
{
    const struct measure calls = {.known = KNOWN_ON_EDGES | KNOWN_IN_PART, .is_repeatable = true};
    *counts = (struct counts){.code = {.server = server, .modules = modules},
                              .zones.code = &counts->code,
                              .tasks = tasks,
                              .pools = pools};
    counts->column =
        builder_add_measure(modules->builder, text_of_string(CALLS_NAME), CALLS_NAME, calls);
}

static bool holds_counter(const struct member *member, uint64_t counter)
{
    return member->applied.plan &&
           counter - member->first_counter < member->applied.plan->parts[PLAN_COUNTERS].count;
}

static void add_words(struct counts *counts, struct tallies *into, struct count count,
                      uint64_t first, uint64_t end)
{
    const uint64_t *counters = counts->copy.at + HEAD_WORDS;
    for (uint64_t at = larger_of(first, HEAD_WORDS) - HEAD_WORDS; at + HEAD_WORDS < end; at++) {
        if (counters[at] == 0)
            continue;
        if (!count.member || !holds_counter(count.member, at)) {
            count.member = NULL;
            while ((count.member = counted_code_next(&counts->code, count.family, count.member)) &&
                   !holds_counter(count.member, at)) {
            }
        }
        if (!count.member)
            continue;
        count.counters = counters + count.member->first_counter;
        count.counter = (uint32_t)at - count.member->first_counter;
        tallies_add(into, &counts->zones, count);
    }
}

/* A thread touches few of a large program's counters, and the rest of its block is a hole. */
static void add_block(struct counts *counts, struct tallies *into, const struct count_block *block,
                      off_t start, uint32_t thread)
{
    int file = counts->code.server->file;
    off_t end = start + (off_t)block->size;
    if (!builder_has_memory(counts->pools->builder,
                            ARRAY_FILL(counts->copy, (uint32_t)(block->size / WORD))))
        return;
    for (off_t at = start; at >= 0 && at < end; at = lseek(file, at, SEEK_DATA)) {
        uint64_t first = (uint64_t)(at - start) / WORD;
        uint64_t wanted =
            smaller_of((uint64_t)lseek(file, at, SEEK_HOLE), (uint64_t)end) - (uint64_t)at;
        ssize_t size = pread(file, counts->copy.at + first, wanted, at);
        if (size <= 0)
            return;
        /* The process tells of a binary before it runs any of it. */
        counted_code_catch_up(&counts->code);
        add_words(counts, into, (struct count){.thread = thread, .family = block->family}, first,
                  first + (uint64_t)size / WORD);
        at += size;
    }
}

static struct tracked_thread *find_thread(const struct counts *counts, uint32_t pid, uint32_t tid)
{
    struct tracked_thread *thread = tasks_find_thread(counts->tasks, tid);
    return thread && counts->tasks->processes.at[thread->process].pid == pid ? thread : NULL;
}

/* A thread that the tracker never knew, or lost at an exec, is counted with the first one. */
static uint32_t row_of(struct counts *counts, const struct count_block *block)
{
    if (block->row_plus_one - 1 < counts->pools->builder->threads.count)
        return block->row_plus_one - 1;
    struct tracked_thread *thread = find_thread(counts, block->pid, block->tid);
    thread = thread ? thread : find_thread(counts, block->pid, block->pid);
    return thread &&
                   pools_place(counts->pools, &counts->tasks->processes.at[thread->process], thread)
               ? thread->built
               : 0;
}

/* A thread may still run a little after the news of its end, and the tracker soon forgets it. */
static void settle_if_ended(struct counts *counts, struct count_block *block, off_t start)
{
    struct count_server *server = counts->code.server;
    const struct tracked_thread *thread = find_thread(counts, block->pid, block->tid);
    if (block->row_plus_one == 0 && (!thread || thread->ended_ns == 0))
        return;
    block->row_plus_one = row_of(counts, block) + 1;
    if (tgkill((pid_t)block->pid, (pid_t)block->tid, 0) == 0 || errno != ESRCH) {
        (void)!pwrite(server->file, &block->row_plus_one, sizeof block->row_plus_one,
                      start + (off_t)offsetof(struct count_block, row_plus_one));
        counts->has_ended_threads = true;
        return;
    }
    add_block(counts, &counts->settled, block, start, block->row_plus_one - 1);
    if (fallocate(server->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start,
                  (off_t)block->size) != 0)
        store_relaxed(&server->exchange->has_lost_counts, true);
    fetch_and_add(&server->exchange->unread_blocks, UINT32_MAX);
}

static void add_to_present(struct counts *counts, struct count_block *block, off_t start)
{
    add_block(counts, &counts->present, block, start, row_of(counts, block));
}

/* What is not a hole begins with a block's head, unless that is only now being written. */
static void visit_blocks(struct counts *counts,
                         void (*visit)(struct counts *, struct count_block *, off_t))
{
    const struct count_server *server = counts->code.server;
    struct count_block block;
    for (off_t at = FIRST_BLOCK;
         server->exchange && (at = lseek(server->file, at, SEEK_DATA)) >= 0;) {
        bool is_block = pread(server->file, &block, sizeof block, at) == sizeof block &&
                        block.magic == BLOCK_MAGIC && block.size - 1 < INT32_MAX &&
                        block.size % BLOCK_ALIGNMENT == 0;
        if (is_block)
            visit(counts, &block, at);
        at += is_block ? (off_t)block.size : BLOCK_ALIGNMENT - at % BLOCK_ALIGNMENT;
    }
}

void counts_tend(struct counts *counts)
{
    if (!counts_are_on(counts))
        return;
    counted_code_catch_up(&counts->code);
    if (counts->has_ended_threads) {
        counts->has_ended_threads = false;
        visit_blocks(counts, settle_if_ended);
    }
}

void counts_read(struct counts *counts)
{
    if (!counts_are_on(counts))
        return;
    counted_code_catch_up(&counts->code);
    visit_blocks(counts, add_to_present);
    counted_zones_add_sampled(&counts->zones);
}

void counts_charge(struct counts *counts, struct builder *copy)
{
    if (counts_are_on(counts))
        tallies_charge((const struct tallies *[]){&counts->settled, &counts->present},
                       &counts->zones, copy, counts->column);
    tallies_free(&counts->present);
}

void counts_free(struct counts *counts)
{
    counted_code_free(&counts->code);
    counted_zones_free(&counts->zones);
    tallies_free(&counts->settled);
    free(counts->copy.at);
}
