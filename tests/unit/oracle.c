#include "oracle.h"

#include "profile/arithmetic.h"

#include <stdlib.h>

static int outermost_call(const struct oracle *oracle, int zone)
{
    int at = 0;
    while (at < oracle->depth && oracle->stack[at].zone != zone)
        at++;
    return at;
}

static struct figures *edge_of_call(struct oracle *oracle, int at)
{
    return &oracle
                ->edges[at == 0 ? ORACLE_ROOT : oracle->stack[at - 1].zone][oracle->stack[at].zone];
}

static void note_depths(struct oracle *oracle)
{
    uint32_t open[ORACLE_ZONES] = {0};
    for (int at = 0; at < oracle->depth; at++) {
        int zone = oracle->stack[at].zone;
        if (++open[zone] > oracle->max_depth[zone])
            oracle->max_depth[zone] = open[zone];
    }
}

void oracle_enter(struct oracle *oracle, int zone)
{
    int at = oracle->depth++;
    oracle->stack[at].zone = zone;
    oracle->stack[at].open_for = 0;
    oracle->stack[at].began_before_clear = false;
    oracle->zones[zone].calls++;
    edge_of_call(oracle, at)->calls++;
    note_depths(oracle);
}

void oracle_leave(struct oracle *oracle)
{
    int at = --oracle->depth;
    int zone = oracle->stack[at].zone;
    if (!oracle->stack[at].began_before_clear)
        oracle->durations[zone][oracle->finished[zone]++] = oracle->stack[at].open_for;
}

void oracle_advance(struct oracle *oracle, uint64_t ticks, bool is_recording)
{
    oracle->elapsed += ticks;
    for (int at = 0; is_recording && at < oracle->depth; at++) {
        int zone = oracle->stack[at].zone;
        oracle->stack[at].open_for += ticks;
        if (outermost_call(oracle, zone) != at)
            continue;
        uint64_t self = oracle->stack[oracle->depth - 1].zone == zone ? ticks : 0;
        oracle->zones[zone].total += ticks;
        oracle->zones[zone].self += self;
        edge_of_call(oracle, at)->total += ticks;
        edge_of_call(oracle, at)->self += self;
    }
}

void oracle_add_bytes(struct oracle *oracle, uint64_t bytes)
{
    if (oracle->depth == 0)
        return;
    int zone = oracle->stack[oracle->depth - 1].zone;
    oracle->zones[zone].bytes += bytes;
    edge_of_call(oracle, outermost_call(oracle, zone))->bytes += bytes;
}

void oracle_clear(struct oracle *oracle)
{
    memset(&oracle->elapsed, 0, sizeof *oracle - offsetof(struct oracle, elapsed));
    for (int at = 0; at < oracle->depth; at++) {
        oracle->stack[at].began_before_clear = true;
        oracle->stack[at].open_for = 0;
    }
    note_depths(oracle);
}

static int shortest_first(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

uint64_t oracle_percentile(struct oracle *oracle, int zone, size_t percent)
{
    size_t count = oracle->finished[zone];
    size_t rank = (count * percent + 99) / 100;
    qsort(oracle->durations[zone], count, sizeof(uint64_t), shortest_first);
    return count == 0 ? NO_FIGURE : oracle->durations[zone][rank ? rank - 1 : 0];
}
