/* A naive profiler that follows the definitions of the figures word for word. */
#ifndef LAPSE_TESTS_ORACLE_H
#define LAPSE_TESTS_ORACLE_H

#include "view/summary.h"

enum { ORACLE_ZONES = 6, ORACLE_ROOT = ORACLE_ZONES, ORACLE_DEPTH = 80, ORACLE_CALLS = 4096 };

struct oracle {
    struct {
        int zone;
        uint64_t open_for;
        bool began_before_clear;
    } stack[ORACLE_DEPTH];
    int depth;
    uint64_t elapsed;
    struct figures zones[ORACLE_ZONES];
    struct figures edges[ORACLE_ZONES + 1][ORACLE_ZONES];
    uint32_t max_depth[ORACLE_ZONES];
    uint64_t durations[ORACLE_ZONES][ORACLE_CALLS];
    size_t finished[ORACLE_ZONES];
};

void oracle_enter(struct oracle *oracle, int zone);
void oracle_leave(struct oracle *oracle);
void oracle_advance(struct oracle *oracle, uint64_t ticks, bool is_recording);
void oracle_add_bytes(struct oracle *oracle, uint64_t bytes);
void oracle_clear(struct oracle *oracle);
/* By nearest rank, so 0 is the shortest call and 100 the longest. NO_FIGURE if none has finished.
 */
uint64_t oracle_percentile(struct oracle *oracle, int zone, size_t percent);

#endif
