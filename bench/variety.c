/*
 * Zones in random order. Each round prints what a zone adds, in ns, to the same loop without zones:
 * for one zone, for 64 siblings, and for 10,000 paths.
 */
#include "timing.h"

#include <lapse.h>

enum { ROUNDS = 21, TIMES = 100000, SIBLINGS = 64, KINDS = 100, PICKS = 1 << 17 };

typedef void inner_function(void);
typedef void outer_function(inner_function *inner);

#define TEN(each, tens)                                                                            \
    each(tens##0) each(tens##1) each(tens##2) each(tens##3) each(tens##4) each(tens##5)            \
        each(tens##6) each(tens##7) each(tens##8) each(tens##9)
#define HUNDRED(each)                                                                              \
    TEN(each, 0)                                                                                   \
    TEN(each, 1)                                                                                   \
    TEN(each, 2)                                                                                   \
    TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7) TEN(each, 8) TEN(each, 9)
/* The comment keeps the compiler from merging functions that do nothing. */
#define OWN_WORK(number) __asm__ volatile("# " #number ::: "memory")
#define DEFINE(number)                                                                             \
    static void inner_##number(void)                                                               \
    {                                                                                              \
        LAPSE_FUNCTION();                                                                          \
        OWN_WORK(number);                                                                          \
    }                                                                                              \
    static void outer_##number(inner_function *inner)                                              \
    {                                                                                              \
        LAPSE_FUNCTION();                                                                          \
        inner();                                                                                   \
        OWN_WORK(number);                                                                          \
    }                                                                                              \
    static void plain_inner_##number(void)                                                         \
    {                                                                                              \
        OWN_WORK(number);                                                                          \
    }                                                                                              \
    static void plain_outer_##number(inner_function *inner)                                        \
    {                                                                                              \
        inner();                                                                                   \
        OWN_WORK(number);                                                                          \
    }
#define LIST(number)                                                                               \
    {{plain_inner_##number, inner_##number}, {plain_outer_##number, outer_##number}},

HUNDRED(DEFINE)

static struct {
    inner_function *volatile inner[2];
    outer_function *volatile outer[2];
} functions[KINDS] = {HUNDRED(LIST)};

static unsigned char picks[PICKS];
static int has_zones;
static int sibling_mask;

static void siblings(long times)
{
    for (long i = 0; i < times; i++)
        functions[picks[i] & sibling_mask].inner[has_zones]();
}

/* Each turn is two zones. */
static void paths(long times)
{
    for (long i = 0; i < times; i += 2)
        functions[picks[i] % KINDS].outer[has_zones](
            functions[picks[i + 1] % KINDS].inner[has_zones]);
}

static double added_ns(void (*loop)(long), int mask)
{
    double ns[2];
    sibling_mask = mask;
    for (has_zones = 0; has_zones < 2; has_zones++) {
        loop(TIMES);
        ns[has_zones] = ns_for_each(loop, TIMES);
    }
    return ns[1] - ns[0];
}

int main(void)
{
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < PICKS; i++) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            picks[i] = (unsigned char)((state >> 33) % (2 * (uint64_t)KINDS));
        }
        double one = added_ns(siblings, 0);
        double many = added_ns(siblings, SIBLINGS - 1);
        printf("%f %f %f\n", one, many, added_ns(paths, 0));
    }
    return 0;
}
