/* The statistics of `lapse diff`, against printed tables and against their own promise. */
#include "analysis/statistics.h"
#include "support.h"

#include <math.h>

static void students_limits_match_the_tables(void **state)
{
    static const struct {
        double risk;
        uint32_t freedom;
        double limit;
    } table[] = {{0.05, 1, 12.706}, {0.05, 2, 4.303},   {0.05, 3, 3.182},   {0.01, 4, 4.604},
                 {0.05, 9, 2.262},  {0.001, 10, 4.587}, {0.001, 18, 3.922}, {0.05, 1000, 1.962}};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        assert_float_equal(student_limit(table[i].risk, table[i].freedom), table[i].limit, 0.001);
}

static void a_stray_run_does_not_move_the_estimate(void **state)
{
    double samples[] = {12, 9000, 10, 11, 9};
    struct estimate estimate = estimate_typical(samples, 5);
    assert_float_equal(estimate.value, 11, 1e-9);
    assert_float_equal(estimate.variance, 4.0 / 6, 1e-6);
    assert_int_equal(estimate.freedom, 2);
}

static struct estimate estimate_of_noise(uint64_t *seed, uint32_t count, double spread)
{
    double samples[20] = {0};
    for (uint32_t i = 0; i < count; i++)
        for (int term = 0; term < 6; term++)
            samples[i] += spread * (random_below(seed, 2001) - 1000.0);
    return estimate_typical(samples, count);
}

static void intervals_miss_about_as_often_as_they_say(void **state)
{
    static const uint32_t counts[][2] = {{3, 3}, {10, 10}, {20, 6}};
    uint64_t seed = 1;
    for (size_t at = 0; at < COUNT_OF(counts); at++) {
        uint32_t misses = 0;
        for (int trial = 0; trial < 2000; trial++) {
            struct estimate before = estimate_of_noise(&seed, counts[at][0], 1);
            struct estimate change =
                estimate_difference(before, estimate_of_noise(&seed, counts[at][1], 2));
            misses +=
                fabs(change.value) > student_limit(0.05, change.freedom) * sqrt(change.variance);
        }
        assert_in_range(misses, 40, 140);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(students_limits_match_the_tables),
        cmocka_unit_test(a_stray_run_does_not_move_the_estimate),
        cmocka_unit_test(intervals_miss_about_as_often_as_they_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
