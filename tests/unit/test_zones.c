/* Facts about zones and their figures, with a clock that the test moves. */
#include "support.h"

#include "api/own_profile.h"
#include "view/notices.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static uint64_t now = 1000;
static struct profile profile;
static struct summary summary;
static notice_list notices;

static uint64_t read_now(void)
{
    return now;
}

static void enter(const char *name)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
}

static void call(const char *name, uint64_t ticks)
{
    enter(name);
    now += ticks;
    lapse_leave();
}

static int forget_reading(void **state)
{
    (void)state;
    notices_free(&notices);
    summary_free(&summary);
    profile_free(&profile);
    return 0;
}

static int start_afresh(void **state)
{
    (void)state;
    lapse_clear();
    return 0;
}

static void read_figures(void)
{
    forget_reading(NULL);
    assert_int_equal(own_profile_read(&profile), 0);
    assert_true(summary_build(&summary, &profile, 0, profile.threads.count));
    assert_true(notices_collect(&notices, &profile));
}

static const struct summary_zone *zone(const char *name)
{
    assert_int_not_equal(zone_named(&summary, name), 0);
    return &summary.zones.at[zone_named(&summary, name)];
}

#define assert_zone(name, ...)                                                                     \
    assert_figures_equal(zone(name)->figures, ((struct figures){__VA_ARGS__}))
#define assert_edge(caller, callee, ...)                                                           \
    assert_figures_equal(                                                                          \
        edge_between(&summary, zone_named(&summary, caller), zone_named(&summary, callee)),        \
        ((struct figures){__VA_ARGS__}))

static void assert_only_notice(const char *code, uint64_t count, int line)
{
    assert_int_equal(notices.count, 1);
    assert_string_equal(notices.at[0].code, code);
    assert_int_equal(notices.at[0].count, count);
    assert_int_equal(notices.at[0].line, line);
}

static void recursion_is_counted_once(void **state)
{
    enter("walk");
    now += 10;
    call("walk", 5);
    lapse_leave();
    read_figures();
    assert_zone("walk", .calls = 2, .self = 15, .total = 15);
    assert_int_equal(zone("walk")->max_depth, 2);
    assert_edge("(root)", "walk", .calls = 1, .self = 15, .total = 15);
    assert_edge("walk", "walk", .calls = 1);
}

static void mutual_recursion_keeps_inner_time_in_every_open_total(void **state)
{
    enter("a");
    now += 1;
    enter("b");
    now += 10;
    enter("a");
    now += 100;
    call("c", 1000);
    lapse_leave();
    lapse_leave();
    lapse_leave();
    read_figures();
    assert_zone("a", .calls = 2, .self = 101, .total = 1111);
    assert_zone("b", .calls = 1, .self = 10, .total = 1110);
    assert_edge("a", "c", .calls = 1, .self = 1000, .total = 1000);
    assert_edge("b", "a", .calls = 1);
}

static void recursion_100000_deep_is_exact_in_a_few_nodes(void **state)
{
    enum { DEPTH = 100000 };
    for (int i = 0; i < DEPTH; i++) {
        enter(i % 2 ? "odd" : "even");
        now++;
    }
    for (int i = 0; i < DEPTH; i++)
        lapse_leave();
    read_figures();
    assert_zone("even", .calls = DEPTH / 2, .self = DEPTH / 2, .total = DEPTH);
    assert_zone("odd", .calls = DEPTH / 2, .self = DEPTH / 2, .total = DEPTH - 1);
    assert_int_equal(zone("odd")->max_depth, DEPTH / 2);
    assert_int_equal(summary.nodes.count, 4);
}

static void a_zone_longer_than_32_bits_does_not_wrap(void **state)
{
    const uint64_t ticks = (UINT64_C(1) << 45) + 7;
    call("long", ticks);
    read_figures();
    assert_zone("long", .calls = 1, .self = ticks, .total = ticks);
    assert_int_equal(zone("long")->single.p50, ticks);
    assert_int_equal(summary.elapsed, ticks);
}

static void open_zones_count_up_to_the_reading_but_are_no_single_calls(void **state)
{
    LAPSE_ZONE_BYTES("open", 7);
    now += 40;
    read_figures();
    assert_zone("open", .calls = 1, .self = 40, .total = 40, .bytes = 7);
    assert_int_equal(zone("open")->single.max, NO_FIGURE);
}

static void a_clear_inside_a_zone_restarts_it_from_zero(void **state)
{
    enter("outer");
    call("before", 500);
    lapse_clear();
    now += 3;
    call("after", 20);
    lapse_leave();
    read_figures();
    assert_zone("outer", .calls = 0, .self = 3, .total = 23);
    assert_int_equal(zone("outer")->single.max, NO_FIGURE);
    assert_int_equal(zone_named(&summary, "before"), 0);
    assert_int_equal(summary.elapsed, 23);
    assert_int_equal(notices.count, 0);
}

static void time_with_recording_off_belongs_to_no_zone(void **state)
{
    enter("outer");
    now += 5;
    lapse_set_recording(0);
    enter("unseen");
    now += 1000;
    lapse_set_recording(1);
    now += 2;
    lapse_leave();
    now += 1;
    lapse_leave();
    read_figures();
    assert_zone("outer", .calls = 1, .self = 8, .total = 8);
    assert_int_equal(zone("outer")->single.max, 8);
    assert_int_equal(zone_named(&summary, "unseen"), 0);
    assert_int_equal(summary.elapsed, 1008);
    assert_int_equal(notices.count, 0);
}

static void an_end_too_many_is_ignored_and_named(void **state)
{
    int line = 0;
    for (int i = 0; i < 3; i++) {
        LAPSE_ZONE("scoped");
        line = __LINE__ + 1;
        LAPSE_END();
        now += 10;
    }
    read_figures();
    assert_zone("scoped", .calls = 3, .self = 30, .total = 30);
    assert_only_notice("unmatched-end", 3, line);
}

static void a_missing_end_is_closed_by_the_scope_around_it_and_named(void **state)
{
    int line = __LINE__ + 3;
    {
        LAPSE_ZONE("scoped");
        LAPSE_BEGIN("forgotten");
        now += 10;
    }
    now += 500;
    read_figures();
    assert_zone("scoped", .calls = 1, .total = 10);
    assert_zone("forgotten", .calls = 1, .self = 10, .total = 10);
    assert_only_notice("missing-end", 1, line);
}

static void a_step_back_counts_as_no_time(void **state)
{
    enter("outer");
    now += 10;
    call("inner", (uint64_t)-400);
    now += 5;
    lapse_leave();
    now += 400;
    read_figures();
    assert_zone("inner", .calls = 1);
    assert_zone("outer", .calls = 1, .self = 15, .total = 15);
    assert_only_notice("clock-stepped-back", 1, 0);
}

static jmp_buf landing;

static NEVER_INLINE void jump_out(void)
{
    LAPSE_ZONE("first");
    LAPSE_ZONE("second");
    now += 10;
    longjmp(landing, 1);
}

static void zones_left_by_longjmp_do_not_pile_up(void **state)
{
    enter("catcher");
    for (volatile int i = 0; i < 1000; i++)
        if (setjmp(landing) == 0)
            jump_out();
    LAPSE_END();
    read_figures();
    assert_zone("second", .calls = 1000, .self = 10000, .total = 10000);
    assert_edge("catcher", "first", .calls = 1000, .total = 10000);
    assert_int_equal(profile.threads.at[0].open.count, 0);
    assert_int_equal(notices.count, 0);
}

static NEVER_INLINE void jump_past_a_begin(void)
{
    LAPSE_ZONE("scoped");
    LAPSE_BEGIN("jumped past");
    longjmp(landing, 1);
}

static void an_end_after_longjmp_closes_its_own_begin(void **state)
{
    for (volatile int i = 0; i < 100; i++) {
        LAPSE_BEGIN("request");
        if (setjmp(landing) == 0)
            jump_past_a_begin();
        LAPSE_END();
        now += 10;
    }
    read_figures();
    assert_zone("request", .calls = 100);
    assert_int_equal(zone("request")->max_depth, 1);
    assert_string_equal(notices.at[0].code, "missing-end");
}

static void one_name_is_one_zone_however_it_is_entered(void **state)
{
    char name[] = "same, and more";
    lapse_site *site = lapse_site_create(name, 4);
    assert_ptr_equal(site, lapse_site_create("same", 4));
    name[0] = '?';
    lapse_enter(site);
    lapse_leave();
    call("same", 1);
    {
        LAPSE_ZONE("same");
    }
    read_figures();
    assert_zone("same", .calls = 3, .self = 1, .total = 1);
    assert_int_equal(summary.zones.count, 2);
}

static void *end_with_a_zone_open(void *name)
{
    LAPSE_THREAD_NAME(name);
    enter("left open");
    now += 7;
    return NULL;
}

static void run_thread(const char *name)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, end_with_a_zone_open, (void *)name), 0);
    pthread_join(thread, NULL);
}

static void a_threads_open_zones_stop_when_it_ends(void **state)
{
    run_thread("short");
    now += 1000;
    read_figures();
    assert_zone("left open", .calls = 1, .self = 7, .total = 7);
}

static void many_ended_threads_are_pooled_by_name_with_exact_sums(void **state)
{
    enum { THREADS = 600 };
    for (int i = 0; i < THREADS; i++)
        run_thread(i % 3 ? "often" : "seldom");
    read_figures();
    assert_zone("left open", .calls = THREADS, .self = UINT64_C(7) * THREADS,
                .total = UINT64_C(7) * THREADS);
    assert_in_range(profile.threads.count, 256, 270);
    uint32_t seldom = 0;
    for (uint32_t i = 0; i < profile.threads.count; i++)
        if (strcmp(profile.texts.at[profile.threads.at[i].name].bytes, "seldom") == 0)
            seldom += profile.threads.at[i].thread_count;
    assert_int_equal(seldom, THREADS / 3);
}

static void recording_leaves_errno_alone(void **state)
{
    errno = EDOM;
    for (int i = 0; i < 5000; i++) {
        char name[16];
        snprintf(name, sizeof name, "new %d", i);
        call(name, (uint64_t)i);
    }
    assert_int_equal(errno, EDOM);
}

static void it_is_too_late_to_configure_after_the_first_zone(void **state)
{
    call("first", 1);
    assert_int_equal(lapse_configure("LAPSE_CLOCK", "os"), -1);
    assert_int_equal(lapse_use_clock(read_now, 1), -1);
}

static void a_failed_save_sets_errno(void **state)
{
    assert_int_equal(lapse_save("/no/such/folder/profile.lapse"), -1);
    assert_int_equal(errno, ENOENT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_afresh, forget_reading)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(recursion_is_counted_once),
        TEST(mutual_recursion_keeps_inner_time_in_every_open_total),
        TEST(recursion_100000_deep_is_exact_in_a_few_nodes),
        TEST(a_zone_longer_than_32_bits_does_not_wrap),
        TEST(open_zones_count_up_to_the_reading_but_are_no_single_calls),
        TEST(a_clear_inside_a_zone_restarts_it_from_zero),
        TEST(time_with_recording_off_belongs_to_no_zone),
        TEST(an_end_too_many_is_ignored_and_named),
        TEST(a_missing_end_is_closed_by_the_scope_around_it_and_named),
        TEST(a_step_back_counts_as_no_time),
        TEST(zones_left_by_longjmp_do_not_pile_up),
        TEST(an_end_after_longjmp_closes_its_own_begin),
        TEST(one_name_is_one_zone_however_it_is_entered),
        TEST(a_threads_open_zones_stop_when_it_ends),
        TEST(many_ended_threads_are_pooled_by_name_with_exact_sums),
        TEST(recording_leaves_errno_alone),
        TEST(it_is_too_late_to_configure_after_the_first_zone),
        TEST(a_failed_save_sets_errno),
    };
    lapse_use_clock(read_now, 1000000000);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
