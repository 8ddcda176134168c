/* The locks that threads have waited for: who waited and who held them, and deadlocks. */
#ifndef LAPSE_WAITS_LOCKS_H
#define LAPSE_WAITS_LOCKS_H

#include "sample/tasks.h"

struct known_lock {
    uint64_t address, ns;
    uint32_t process; /* in the builder */
    uint32_t name;
};

struct lock_part {
    uint32_t lock, role;
    struct built_path path;
    uint64_t ns;
};

struct deadlocked_thread {
    uint32_t process; /* in the builder */
    uint64_t since_ns, run_ns;
    struct profile_lock finding;
};

/* Zero is an empty one. */
struct locks {
    ARRAY_OF(struct known_lock) all;
    ARRAY_OF(struct lock_part) parts;
    ARRAY_OF(struct deadlocked_thread) deadlocked;
    struct index_map by_address, parts_by_path;
};

/* A lack of memory is the builder's failure. Past a limit, new locks share one index. */
uint32_t locks_find(struct locks *locks, struct modules *modules,
                    const struct tracked_process *process, uint64_t address);
bool locks_charge(struct locks *locks, const struct wait_place *place, uint64_t ns);
/* Notes each circle of threads that have all stood still for a while, and forgets those that move.
 */
bool locks_find_deadlocks(struct locks *locks, const struct tasks *tasks,
                          const struct builder *builder, uint64_t now_ns);
/* Gives each process of the builder, which is a copy, its worst locks and its deadlocks. */
void locks_settle(const struct locks *locks, struct builder *copy);
void locks_free(struct locks *locks);

#endif
