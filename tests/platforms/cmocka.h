/* As much of cmocka's interface as the unit tests use, for targets that have no build of it. */
#ifndef LAPSE_TESTS_CMOCKA_H
#define LAPSE_TESTS_CMOCKA_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*set_up)(void **state);
    int (*tear_down)(void **state);
};

/* The first failure ends the program. */
#define fail_msg(...)                                                                              \
    (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts(""), exit(EXIT_FAILURE))

#define print_message printf
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("not true: %s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define assert_int_not_equal(a, b) assert_true((uint64_t)(a) != (uint64_t)(b))
#define assert_in_range(value, low, high)                                                          \
    check_range(__FILE__, __LINE__, (uint64_t)(value), (uint64_t)(low), (uint64_t)(high))
#define assert_int_equal(a, b) check_equal(__FILE__, __LINE__, (uint64_t)(a), (uint64_t)(b))
#define assert_string_equal(a, b) check_text(__FILE__, __LINE__, a, b)

static inline void check_range(const char *file, int line, uint64_t value, uint64_t low,
                               uint64_t high)
{
    if (value < low || value > high)
        fail_msg("%s:%d: %" PRIu64 " is not in %" PRIu64 "..%" PRIu64, file, line, value, low,
                 high);
}

static inline void check_equal(const char *file, int line, uint64_t actual, uint64_t expected)
{
    check_range(file, line, actual, expected, expected);
}

static inline void check_text(const char *file, int line, const char *actual, const char *expected)
{
    if (strcmp(actual, expected) != 0)
        fail_msg("%s:%d: '%s' is not '%s'", file, line, actual, expected);
}

#define cmocka_unit_test_setup_teardown(test, before, after)                                       \
    ((struct CMUnitTest){#test, test, before, after})
#define cmocka_unit_test(test) cmocka_unit_test_setup_teardown(test, NULL, NULL)
#define cmocka_run_group_tests(tests, before, after)                                               \
    run_group(tests, sizeof(tests) / sizeof((tests)[0]), before, after)

static inline int run_group(const struct CMUnitTest *tests, size_t count, int (*set_up)(void **),
                            int (*tear_down)(void **))
{
    void *group_state = NULL;
    assert_true(!set_up || set_up(&group_state) == 0);
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = group_state;
        puts(test->name);
        fflush(stdout);
        assert_true(!test->set_up || test->set_up(&state) == 0);
        test->run(&state);
        assert_true(!test->tear_down || test->tear_down(&state) == 0);
    }
    assert_true(!tear_down || tear_down(&group_state) == 0);
    return EXIT_SUCCESS;
}

#endif
