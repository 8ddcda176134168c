/* Frames, counters and live printing, with a clock that the test moves. */
#include "support.h"

#include "api/own_profile.h"
#include "record/state/open_zones.h"
#include "view/report.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#define MS UINT64_C(1000000)

static uint64_t now;
static struct profile profile;
static struct report report;

static uint64_t read_now(void)
{
    return load_relaxed(&now);
}

static void advance(uint64_t ticks)
{
    add_alone(&now, ticks);
}

static void call(const char *name, uint64_t ticks)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
    advance(ticks);
    LAPSE_END();
}

static int forget_reading(void **state)
{
    report_free(&report);
    report = (struct report){0};
    profile_free(&profile);
    return 0;
}

static int start_afresh(void **state)
{
    lapse_clear();
    return 0;
}

static void read_report(struct report_options options)
{
    forget_reading(NULL);
    assert_int_equal(own_profile_read(&profile), 0);
    assert_true(report_build(&report, &profile, &options));
}

static void read_frame(uint32_t ago)
{
    read_report((struct report_options){.span = SPAN_ONE_FRAME, .frames_ago = ago});
}

static void read_average(enum smoothing smoothing, enum sort_key sort)
{
    read_report((struct report_options){
        .span = SPAN_AVERAGE_FRAME, .smoothing = smoothing, .query.sort = sort});
}

static struct figures figures_of(const char *name)
{
    uint32_t zone = zone_named(&report.whole.summary, name);
    return zone ? report.whole.summary.zones.at[zone].figures : (struct figures){0};
}

static double average_self(const char *name)
{
    return summary_value(&report.whole.summary, figures_of(name).self);
}

#define assert_zone(name, ...)                                                                     \
    assert_figures_equal(figures_of(name), ((struct figures){__VA_ARGS__}))
#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-4)

static void a_zone_that_spans_frames_is_split_between_them(void **state)
{
    LAPSE_BEGIN("level");
    call("load", 30);
    LAPSE_BEGIN("stream");
    advance(4);
    LAPSE_FRAME();
    advance(50);
    LAPSE_FRAME();
    advance(600);
    LAPSE_END();
    LAPSE_END();
    advance(7000);
    LAPSE_FRAME();
    read_frame(2);
    assert_zone("level", .calls = 1, .total = 34);
    assert_zone("stream", .calls = 1, .self = 4, .total = 4);
    read_frame(1);
    assert_zone("level", .total = 50);
    assert_zone("load", .calls = 0);
    assert_int_equal(report.whole.rows.list.count, 2);
    read_frame(0);
    assert_zone("stream", .self = 600, .total = 600);
    assert_int_equal(report.whole.summary.elapsed, 7600);
}

static sem_t has_entered, may_leave;

static void *block_in_a_zone(void *unused)
{
    LAPSE_ZONE("blocked");
    sem_post(&has_entered);
    sem_wait(&may_leave);
    return unused;
}

static void a_frame_closes_for_a_thread_that_is_blocked(void **state)
{
    pthread_t thread;
    sem_init(&has_entered, 0, 0);
    sem_init(&may_leave, 0, 0);
    pthread_create(&thread, NULL, block_in_a_zone, NULL);
    sem_wait(&has_entered);
    advance(1000);
    lapse_clear();
    for (uint64_t length = 10; length <= 20; length += 10) {
        advance(length);
        LAPSE_FRAME();
    }
    advance(3);
    sem_post(&may_leave);
    pthread_join(thread, NULL);
    for (int i = 0; i < 2; i++) {
        advance(40);
        LAPSE_FRAME();
    }
    const uint64_t expected[] = {0, 3, 20, 10};
    for (uint32_t ago = 0; ago < COUNT_OF(expected); ago++) {
        read_frame(ago);
        assert_zone("blocked", .self = expected[ago], .total = expected[ago]);
    }
}

enum { RARE_ZONES = 6, RARE_FRAMES = 900 };

static const char *const rare_names[RARE_ZONES] = {"r0", "r1", "r2", "r3", "r4", "r5"};
static struct figures rare_figures[RARE_FRAMES][RARE_ZONES];

/* Zones lie idle for a few frames or for hundreds, closed or open around another. */
static void run_rare_zones(void (*end_frame)(void))
{
    uint64_t seed = 7;
    uint32_t open[RARE_ZONES];
    uint32_t depth = 0;
    memset(rare_figures, 0, sizeof rare_figures);
    for (int frame = 0; frame < RARE_FRAMES; frame++) {
        bool is_lively = frame % 150 < 20 || random_below(&seed, 66) == 0;
        for (int event = 0; event < 8; event++) {
            if (is_lively && depth < 3 && random_below(&seed, 2)) {
                open[depth] = 2 * depth + random_below(&seed, 2);
                LAPSE_BEGIN_NAMED(rare_names[open[depth]], 2);
                rare_figures[frame][open[depth++]].calls++;
            } else if (is_lively && depth > 0) {
                LAPSE_END();
                depth--;
            }
            advance(1 + (uint64_t)event);
            if (depth > 0)
                rare_figures[frame][open[depth - 1]].self += 1 + (uint64_t)event;
        }
        end_frame();
    }
    for (; depth > 0; depth--)
        LAPSE_END();
}

static void assert_rare_zones_are_in_their_frames(void)
{
    for (uint32_t frame = 0; frame < RARE_FRAMES; frame++) {
        read_frame(RARE_FRAMES - 1 - frame);
        for (int zone = 0; zone < RARE_ZONES; zone++) {
            assert_int_equal(figures_of(rare_names[zone]).calls, rare_figures[frame][zone].calls);
            assert_int_equal(figures_of(rare_names[zone]).self, rare_figures[frame][zone].self);
        }
    }
}

static void end_own_frame(void)
{
    LAPSE_FRAME();
}

static void a_zone_that_was_long_idle_is_in_the_frame_in_which_it_runs(void **state)
{
    run_rare_zones(end_own_frame);
    assert_rare_zones_are_in_their_frames();
}

static void wait_for_frame(void)
{
    sem_post(&has_entered);
    sem_wait(&may_leave);
}

static void *run_rare_zones_between_frames(void *unused)
{
    run_rare_zones(wait_for_frame);
    return unused;
}

static void so_is_one_of_another_thread(void **state)
{
    pthread_t thread;
    sem_init(&has_entered, 0, 0);
    sem_init(&may_leave, 0, 0);
    pthread_create(&thread, NULL, run_rare_zones_between_frames, NULL);
    for (int frame = 0; frame < RARE_FRAMES; frame++) {
        sem_wait(&has_entered);
        LAPSE_FRAME();
        sem_post(&may_leave);
    }
    pthread_join(thread, NULL);
    assert_rare_zones_are_in_their_frames();
}

static int steps_that_frames_look_at(void)
{
    int count = 0;
    for (uint32_t step = this_recorder->thread->first_active; step != 0;
         step = step_at(this_recorder, step)->framed.link)
        count++;
    return count;
}

static void frames_stop_looking_at_idle_paths(void **state)
{
    for (int i = 0; i < 1000; i++)
        call((const char[]){'i', (char)('0' + i / 32), (char)('0' + i % 32), 0}, 1);
    assert_in_range(steps_that_frames_look_at(), 1000, 1100);
    LAPSE_FRAME();
    assert_in_range(steps_that_frames_look_at(), 1, 100);
}

static void no_frames_are_added_while_recording_is_off(void **state)
{
    call("work", 5);
    lapse_set_recording(0);
    advance(1000);
    LAPSE_FRAME();
    LAPSE_FRAME();
    lapse_set_recording(1);
    call("work", 2);
    LAPSE_FRAME();
    read_frame(0);
    assert_int_equal(report.frames.count, 1);
    assert_int_equal(report.whole.summary.elapsed, 7);
    assert_zone("work", .calls = 2, .self = 7, .total = 7);
}

static void the_last_1024_frames_are_kept_in_memory_that_stops_growing(void **state)
{
    enum { FRAMES = 6000, ZONES = 40 };
    const struct region_header *header = region_header(&own_profile_settle()->region);
    uint32_t used = 0;
    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        for (char name[2] = "A"; name[0] < 'A' + ZONES; name[0]++)
            call(name, 100000 + frame);
        LAPSE_FRAME();
        used = frame == FRAMES / 3 ? header->used : used;
    }
    assert_in_range(header->used, used, used + 8192);
    for (uint32_t ago = 0; ago < 1024; ago += 93) {
        read_frame(ago);
        assert_zone("Z", .calls = 1, .self = 100000 + FRAMES - ago, .total = 100000 + FRAMES - ago);
    }
    assert_int_equal(report.frames.count, FRAMES);
    assert_int_equal(report.frames.kept, 1024);
}

static void frame_of(uint64_t length, uint64_t work)
{
    call("work", work);
    advance(length - work);
    LAPSE_FRAME();
}

static void a_step_is_90_percent_shown_after_the_settling_time_at_any_frame_rate(void **state)
{
    const uint64_t lengths[] = {4 * MS, 20 * MS, 100 * MS};
    const uint64_t settling[] = {[SMOOTHING_FAST] = 800 * MS, [SMOOTHING_SLOW] = 2500 * MS};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (enum smoothing smoothing = SMOOTHING_FAST; smoothing <= SMOOTHING_SLOW; smoothing++) {
            lapse_clear();
            for (int frame = 0; frame < 5; frame++)
                frame_of(lengths[i], 1 * MS);
            for (uint64_t passed = 0; passed < settling[smoothing]; passed += lengths[i])
                frame_of(lengths[i], 2 * MS);
            read_average(smoothing, SORT_DEFAULT);
            assert_near(average_self("work"), 1.9 * MS);
            /* Nine parts of 2 and one of 1 have a deviation of 0.3. */
            assert_near(figures_of("work").heat, 2 * 0.3 / 1.9);
        }
    }
}

static void each_of_the_first_three_frames_replaces_the_average(void **state)
{
    for (uint64_t work = 300; work >= 100; work -= 100) {
        frame_of(80 * MS, work);
        read_average(SMOOTHING_FAST, SORT_DEFAULT);
        assert_near(average_self("work"), work);
        assert_near(figures_of("work").heat, 0);
    }
    frame_of(80 * MS, 1100);
    read_average(SMOOTHING_FAST, SORT_DEFAULT);
    assert_near(average_self("work"), 1100 - 1000 * pow(0.1, 0.1));
    assert_near(figures_of("work").heat, 1);
    read_average(SMOOTHING_NONE, SORT_DEFAULT);
    assert_near(average_self("work"), 1100);
}

static void no_one_old_frame_stands_in_for_the_forgotten_ones(void **state)
{
    for (int ago = 5000; ago >= 0; ago--)
        frame_of(ago == 1021 ? 1000000 : 10000, 1);
    read_average(SMOOTHING_FAST, SORT_DEFAULT);
    /* With every frame kept, the formula gives 12.8 µs. */
    assert_in_range((uint64_t)summary_value(&report.whole.summary, report.whole.summary.elapsed),
                    12000, 14000);
}

static void frames_shorter_than_a_tick_average_to_their_true_length(void **state)
{
    for (int frame = 1; frame <= 2000; frame++)
        frame_of(frame % 10 ? 0 : TICK_PERIOD_NS, 0);
    read_report((struct report_options){0});
    report_free(&report);
    profile.processes.at[0].facts.clock = CLOCK_KIND_TICK;
    assert_true(report_build(
        &report, &profile,
        &(struct report_options){.span = SPAN_AVERAGE_FRAME, .smoothing = SMOOTHING_FAST}));
    assert_in_range((uint64_t)summary_value(&report.whole.summary, report.whole.summary.elapsed),
                    9800, 10200);
}

static void heat_is_that_of_the_sorted_column(void **state)
{
    for (int frame = 0; frame < 50; frame++) {
        LAPSE_BEGIN("outer");
        advance(10);
        call("inner", frame % 2 ? 1000 : 0);
        LAPSE_END();
        advance(16 * MS);
        LAPSE_FRAME();
    }
    read_average(SMOOTHING_FAST, SORT_SELF);
    assert_near(figures_of("outer").heat, 0);
    read_average(SMOOTHING_FAST, SORT_TOTAL);
    assert_near(figures_of("outer").heat, 1);
}

static void assert_counter(double last, double min, double max)
{
    assert_int_equal(report.counters.count, 1);
    assert_memory_equal(&report.counters.at[0].values, (&(struct counter_values){last, min, max}),
                        sizeof(struct counter_values));
}

static void a_counter_has_its_last_min_and_max_for_the_run_and_for_each_frame(void **state)
{
    const double values[] = {5, -2.5, NAN, 9, 7};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        LAPSE_COUNTER("depth", values[i]);
    read_report((struct report_options){0});
    assert_counter(7, -2.5, 9);
    LAPSE_FRAME();
    LAPSE_FRAME();
    LAPSE_COUNTER("depth", 3);
    LAPSE_FRAME();
    read_frame(2);
    assert_counter(7, -2.5, 9);
    read_frame(1);
    assert_counter(7, 7, 7);
    read_frame(0);
    assert_counter(3, 3, 3);
    lapse_clear();
    LAPSE_COUNTER("depth", 4);
    read_report((struct report_options){0});
    assert_counter(4, 4, 4);
}

static char printed[512];

static void slow_sink(const char *line, void *context)
{
    LAPSE_ZONE("sink");
    size_t used = strlen(context);
    snprintf((char *)context + used, sizeof printed - used, "%s|", strchr(line, ']') + 2);
    advance(1000000);
}

static void zones_print_as_they_end_and_no_zone_pays_for_it(void **state)
{
    lapse_set_sink(slow_sink, printed);
    LAPSE_BEGIN("printed");
    call("echo\n", 100);
    call("quiet", 1);
    call("echo\n", 300);
    LAPSE_END_PRINT();
    assert_string_equal(printed, "  echo\\n: 100 ns, average 100 ns|  echo\\n: 300 ns, average 150 "
                                 "ns|printed: 401 ns, average 401 ns|");
    read_report((struct report_options){0});
    assert_zone("printed", .calls = 1, .total = 401);
    assert_zone("sink", .calls = 0);
    assert_int_equal(report.notices.count, 0);
}

static void a_frame_may_hold_billions_of_calls(void **state)
{
    static const uint64_t counts[] = {5, UINT64_C(3) << 30, 2, UINT64_C(1) << 32, UINT64_C(7) << 40,
                                      1};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        LAPSE_BEGIN("inner loop");
        step_of_zone(this_recorder, innermost_zone(this_recorder))->calls += counts[i] - 1;
        LAPSE_END();
        LAPSE_FRAME();
        read_frame(0);
        assert_zone("inner loop", .calls = counts[i]);
    }
}

enum { SETS = 3, ZONES = 6 };

static void assert_newest_frame(const char *set, const uint64_t *expected)
{
    forget_reading(NULL);
    assert_int_equal(own_profile_read(&profile), 0);
    assert_true(!set || profile_choose_frames(&profile, set));
    assert_true(report_build(&report, &profile, &(struct report_options){.span = SPAN_ONE_FRAME}));
    for (int zone = 0; zone < ZONES; zone++)
        assert_int_equal(figures_of((char[]){(char)('a' + zone), 0}).self, expected[zone]);
}

/* Rare zones go idle in the frames of one set while another has yet to take their time. */
static void each_set_of_frames_has_what_happened_since_its_own_last(void **state)
{
    static const char *const sets[SETS] = {NULL, "physics", "audio"};
    for (uint64_t program = 0, seed = 1; program < SETS; program++) {
        uint64_t gained[SETS][ZONES] = {{0}};
        lapse_clear();
        for (int event = 0; event < 4000; event++) {
            uint32_t zone = random_below(&seed, 100) > 0 ? 0 : random_below(&seed, ZONES);
            uint32_t rarity = random_below(&seed, 400);
            uint32_t set = (uint32_t)(program + (rarity < 8) + (rarity < 1)) % SETS;
            uint64_t ticks = 1 + random_below(&seed, 1000);
            call((char[]){(char)('a' + zone), 0}, ticks);
            for (int at = 0; at < SETS; at++)
                gained[at][zone] += ticks;
            lapse_end_frame_named(sets[set]);
            if (rarity < 20)
                assert_newest_frame(sets[set], gained[set]);
            memset(gained[set], 0, sizeof gained[set]);
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_afresh, forget_reading)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_zone_that_spans_frames_is_split_between_them),
        TEST(a_frame_closes_for_a_thread_that_is_blocked),
        TEST(a_zone_that_was_long_idle_is_in_the_frame_in_which_it_runs),
        TEST(so_is_one_of_another_thread),
        TEST(frames_stop_looking_at_idle_paths),
        TEST(no_frames_are_added_while_recording_is_off),
        TEST(the_last_1024_frames_are_kept_in_memory_that_stops_growing),
        TEST(a_step_is_90_percent_shown_after_the_settling_time_at_any_frame_rate),
        TEST(each_of_the_first_three_frames_replaces_the_average),
        TEST(no_one_old_frame_stands_in_for_the_forgotten_ones),
        TEST(frames_shorter_than_a_tick_average_to_their_true_length),
        TEST(each_set_of_frames_has_what_happened_since_its_own_last),
        TEST(a_frame_may_hold_billions_of_calls),
        TEST(heat_is_that_of_the_sorted_column),
        TEST(a_counter_has_its_last_min_and_max_for_the_run_and_for_each_frame),
        TEST(zones_print_as_they_end_and_no_zone_pays_for_it),
    };
    lapse_use_clock(read_now, 1000000000);
    lapse_configure("LAPSE_ECHO", "ech*");
    lapse_configure("LAPSE_ECHO_SMOOTH", "0.25");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
