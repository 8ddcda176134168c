/* What the unit tests share: cmocka, seeded random numbers, and a look at the own profile. */
#ifndef LAPSE_TESTS_SUPPORT_H
#define LAPSE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lapse.h"
#include "view/summary.h"

#include <string.h>

static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33) % limit;
}

/* Returns 0 if there is none, which is the root. */
static inline uint32_t zone_named(const struct summary *summary, const char *name)
{
    for (uint32_t zone = 1; zone < summary->zones.count; zone++)
        if (strcmp(summary_zone_name(summary, zone).bytes, name) == 0)
            return zone;
    return 0;
}

static inline struct figures edge_between(const struct summary *summary, uint32_t caller,
                                          uint32_t callee)
{
    for (uint32_t i = 0; i < summary->edges.count; i++)
        if (summary->edges.at[i].caller == caller && summary->edges.at[i].callee == callee)
            return summary->edges.at[i].figures;
    return (struct figures){0};
}

#define assert_figures_equal(actual, expected)                                                     \
    do {                                                                                           \
        assert_int_equal((actual).calls, (expected).calls);                                        \
        assert_int_equal((actual).self, (expected).self);                                          \
        assert_int_equal((actual).total, (expected).total);                                        \
        assert_int_equal((actual).bytes, (expected).bytes);                                        \
    } while (0)

#endif
