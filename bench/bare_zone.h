/*
 * A yardstick: the least that a zone with a call tree, extremes and a histogram can do. It knows
 * nothing of other processes, forks, recursion, a second child, or being killed.
 */
#ifndef LAPSE_BENCH_BARE_ZONE_H
#define LAPSE_BENCH_BARE_ZONE_H

#include <stdbool.h>
#include <stdint.h>

struct bare_node {
    const void *site;
    struct bare_node *child;
    uint64_t calls, total, shortest, longest;
    uint32_t buckets[1024];
};

struct bare_call {
    struct bare_node *node;
    uint64_t start;
};

static struct bare_node bare_leaf;
static struct bare_node bare_root = {.child = &bare_leaf};
static struct bare_call bare_stack[2] = {{&bare_root, 0}};
static __thread struct bare_call *volatile bare_top = bare_stack;
static __thread volatile bool bare_is_busy;

static __attribute__((noinline)) void bare_enter(const void *site)
{
    if (bare_is_busy)
        return;
    bare_is_busy = true;
    struct bare_call *outer = bare_top;
    struct bare_node *node = outer->node->child;
    if (__builtin_expect(node->site != site, 0))
        *node = (struct bare_node){.site = site, .shortest = UINT64_MAX};
    node->calls++;
    outer[1] = (struct bare_call){node, __builtin_ia32_rdtsc()};
    bare_top = outer + 1;
    bare_is_busy = false;
}

static __attribute__((noinline)) void bare_leave(void)
{
    uint64_t now = __builtin_ia32_rdtsc();
    if (bare_is_busy)
        return;
    bare_is_busy = true;
    struct bare_call *call = bare_top;
    struct bare_node *node = call->node;
    uint64_t ticks = now - call->start;
    int shift = 59 - __builtin_clzll(ticks | 16);
    node->total += ticks;
    node->buckets[16 * (uint64_t)shift + (ticks >> shift)]++;
    if (__builtin_expect(ticks < node->shortest, 0))
        node->shortest = ticks;
    if (__builtin_expect(ticks > node->longest, 0))
        node->longest = ticks;
    bare_top = call - 1;
    bare_is_busy = false;
}

#endif
