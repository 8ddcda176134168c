/*
 * Seeded random programs give the oracle's figures, live and after saving. Each clock has its own
 * path through the library, so this runs once for each: test_oracle supplied|counter|tick.
 */
#include "support.h"

#include "analysis/timeline.h"
#include "api/own_profile.h"
#include "oracle.h"
#include "profile/read.h"
#include "profile/write.h"
#include "tick_page.h"

#include <stdlib.h>
#include <unistd.h>

enum { PROGRAMS = 150, EVENTS = 3000, SKIPPED = 77 };

uint64_t fake_counter = 5000;
static region_u64 *now = &fake_counter;
static bool is_tick;
static const char *const names[ORACLE_ZONES] = {"a", "b", "c", "d", "e", "f"};
static lapse_site *sites[ORACLE_ZONES];
static lapse_site scoped_sites[ORACLE_ZONES];
static struct oracle oracle;

struct program {
    uint64_t seed;
    uint32_t zones, deepest;
    bool is_recording;
    uint32_t depth;
    struct {
        bool is_scoped, is_recorded;
        uint32_t label; /* or 0 */
    } open[ORACLE_DEPTH];
    uint32_t labels;
    bool
        has_ended[EVENTS + 1]; /* for each label: its call did, while recording and since a clear */
};

static uint64_t read_now(void)
{
    return *now;
}

static void enter_something(struct program *program)
{
    int zone = (int)random_below(&program->seed, program->zones);
    uint32_t way = random_below(&program->seed, 5);
    uint32_t at = program->depth++;
    program->open[at].is_scoped = way < 2;
    program->open[at].is_recorded = program->is_recording;
    program->open[at].label = 0;
    if (way < 2)
        assert_int_equal(lapse_scope_enter(&scoped_sites[zone], (uintptr_t)&program->open[at]),
                         program->is_recording);
    else if (way < 4)
        lapse_enter(sites[zone]);
    else
        LAPSE_BEGIN_NAMED(names[zone], 1);
    if (program->is_recording)
        oracle_enter(&oracle, zone);
}

static void leave_innermost(struct program *program)
{
    uint32_t at = --program->depth;
    if (!program->open[at].is_scoped)
        LAPSE_END();
    else if (program->open[at].is_recorded)
        lapse_scope_leave((uintptr_t)&program->open[at]);
    if (program->open[at].is_recorded)
        oracle_leave(&oracle);
    program->has_ended[program->open[at].label] = program->is_recording;
}

/* A label's text follows from its value, and has any length up to several records. */
static struct text text_of_label(uint64_t label)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return (struct text){letters + label % 7, label % 41};
}

static void label_innermost(struct program *program)
{
    uint32_t label = ++program->labels;
    LAPSE_TEXT(text_of_label(label).bytes, text_of_label(label).length);
    LAPSE_VALUE(label);
    if (program->depth > 0 && program->is_recording &&
        program->open[program->depth - 1].is_recorded)
        program->open[program->depth - 1].label = label;
}

static uint64_t checked_value(const struct profile_label *label)
{
    if (!label)
        return 0;
    assert_int_equal(label->length, text_of_label(label->value).length);
    assert_true(memcmp(label->text, text_of_label(label->value).bytes, label->length) == 0);
    return label->value;
}

static void pass_time(struct program *program)
{
    uint64_t ticks =
        1 + random_below(&program->seed, 1u << random_below(&program->seed, is_tick ? 3 : 20));
    ticks *= is_tick ? TICK_PERIOD_NS : 1;
    *now += ticks;
    oracle_advance(&oracle, ticks, program->is_recording);
}

static void change_control(struct program *program, bool clears)
{
    uint64_t before = *now;
    if (clears) {
        lapse_clear();
        oracle_clear(&oracle);
        memset(program->has_ended, 0, sizeof program->has_ended);
    } else {
        program->is_recording = !program->is_recording;
        lapse_set_recording(program->is_recording);
    }
    /* The library moves the tick by 1 ns to announce a change. */
    oracle_advance(&oracle, *now - before, program->is_recording);
}

static void do_something(struct program *program)
{
    uint32_t choice = random_below(&program->seed, 1000);
    if (choice < 360 && program->depth < program->deepest) {
        enter_something(program);
    } else if (choice < 700 && program->depth > 0) {
        leave_innermost(program);
    } else if (choice < 760 &&
               (program->depth == 0 || program->open[program->depth - 1].is_recorded)) {
        LAPSE_BYTES(choice);
        oracle_add_bytes(&oracle, program->is_recording ? choice : 0);
    } else if (choice < 800 &&
               (program->depth == 0 || program->open[program->depth - 1].is_recorded)) {
        label_innermost(program);
    } else if (choice == 999 || choice > (program->is_recording ? 994 : 950)) {
        change_control(program, choice == 999);
    } else if (!is_tick || choice % 4 == 0) {
        pass_time(program);
    }
}

static void assert_single_call(uint64_t actual, int zone, size_t percent)
{
    uint64_t exact = oracle_percentile(&oracle, zone, percent);
    if (exact == NO_FIGURE || (is_tick && exact < TICK_PERIOD_NS))
        assert_int_equal(actual, NO_FIGURE);
    else if (percent == 0 || percent == 100)
        assert_int_equal(actual, exact);
    else
        assert_in_range(actual, exact - exact / 20, exact + exact / 20);
}

/* Each moment belongs to the innermost call on the timeline, as it does in the sums. */
static void assert_timeline_agrees(const struct profile *profile)
{
    timeline_tracks tracks;
    uint64_t self[ORACLE_ZONES] = {0};
    const struct timeline_call *outer[ORACLE_DEPTH];
    assert_true(timeline_build(&tracks, profile));
    for (uint32_t i = 0; tracks.count > 0 && i < tracks.at[0].calls.count; i++) {
        const struct timeline_call *call = &tracks.at[0].calls.at[i];
        outer[call->depth] = call;
        self[profile_zone_name(profile, call->zone).bytes[0] - 'a'] += call->end - call->start;
        if (call->depth > 0) {
            const struct timeline_call *parent = outer[call->depth - 1];
            assert_true(parent->start <= call->start && call->end <= parent->end);
            self[profile_zone_name(profile, parent->zone).bytes[0] - 'a'] -=
                call->end - call->start;
        }
    }
    for (int zone = 0; zone < ORACLE_ZONES; zone++)
        assert_int_equal(self[zone], oracle.zones[zone].self);
    timeline_free(&tracks);
}

static void assert_agrees_with_oracle(struct profile *profile)
{
    struct summary summary;
    assert_int_equal(profile->processes.at[0].warnings.count, 0);
    /* The fake counter has no rate, so it is compared in ticks. */
    profile->processes.at[0].facts.ticks_per_second = NS_PER_SECOND;
    assert_true(summary_build(&summary, profile, 0, profile->threads.count));
    assert_int_equal(summary.elapsed, oracle.elapsed);
    if (getenv("LAPSE_TIMELINE"))
        assert_timeline_agrees(profile);
    assert_int_equal(profile->threads.at[0].open.count, oracle.depth);
    for (int at = 0; at < oracle.depth; at++)
        assert_int_equal(profile->threads.at[0].open.at[at].open_ticks, oracle.stack[at].open_for);
    for (int callee = 0; callee < ORACLE_ZONES; callee++) {
        uint32_t index = zone_named(&summary, names[callee]);
        const struct summary_zone *zone = &summary.zones.at[index];
        assert_figures_equal(zone->figures, oracle.zones[callee]);
        assert_int_equal(zone->max_depth, oracle.max_depth[callee]);
        assert_single_call(zone->single.min, callee, 0);
        assert_single_call(zone->single.p50, callee, 50);
        assert_single_call(zone->single.p90, callee, 90);
        assert_single_call(zone->single.p99, callee, 99);
        assert_single_call(zone->single.max, callee, 100);
        for (int caller = 0; caller <= ORACLE_ROOT; caller++) {
            uint32_t from = caller == ORACLE_ROOT ? 0 : zone_named(&summary, names[caller]);
            if (from != 0 || caller == ORACLE_ROOT)
                assert_figures_equal(edge_between(&summary, from, index),
                                     oracle.edges[caller][callee]);
        }
    }
    summary_free(&summary);
}

static void assert_labels_agree(const struct program *program, const struct profile *profile)
{
    const struct profile_thread *thread = profile->threads.at;
    const struct profile_process *process = profile->processes.at;
    uint32_t times_seen[EVENTS + 1] = {0};
    for (uint32_t at = 0, depth = 0; at < program->depth; at++)
        if (program->open[at].is_recorded)
            assert_int_equal(
                checked_value(label_in(&thread->labels, thread->open.at[depth++].label)),
                program->open[at].label);
    for (uint32_t i = 0; process->timelines.count > 0 && i < process->timelines.at->spans.count;
         i++)
        times_seen[checked_value(timeline_label(process->timelines.at, i))]++;
    /* The tick clock keeps only the calls that last across a tick. */
    for (uint32_t label = 1; getenv("LAPSE_TIMELINE") && label <= program->labels; label++)
        assert_in_range(times_seen[label], program->has_ended[label] && !is_tick, 1);
}

static void check_live_and_saved(const struct program *program)
{
    static uint64_t bytes[1 << 20];
    char path[] = "oracle-XXXXXX";
    struct profile live = {0};
    struct profile saved = {0};
    assert_int_equal(own_profile_read(&live), 0);
    assert_agrees_with_oracle(&live);
    assert_labels_agree(program, &live);
    close(mkstemp(path));
    assert_int_equal(profile_save(&live, path), 0);
    FILE *file = fopen(path, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    unlink(path);
    assert_int_equal(profile_read(&saved, bytes, size, &(struct reading){.keeps_timelines = true}),
                     READ_OK);
    assert_agrees_with_oracle(&saved);
    assert_labels_agree(program, &saved);
    profile_free(&live);
    profile_free(&saved);
}

static void random_programs_give_the_oracles_figures(void **state)
{
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        struct program program = {.seed = seed, .is_recording = true};
        program.zones = 1 + random_below(&program.seed, ORACLE_ZONES);
        program.deepest = seed % 3 ? 1 + random_below(&program.seed, 8) : ORACLE_DEPTH;
        change_control(&program, true);
        for (int event = 1; event <= EVENTS; event++) {
            do_something(&program);
            if (event % (EVENTS / 2) == 0)
                check_live_and_saved(&program);
        }
        while (program.depth > 0)
            leave_innermost(&program);
        if (!program.is_recording)
            change_control(&program, false);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_give_the_oracles_figures)};
    char page[] = "ticker-XXXXXX";
    is_tick = strcmp(argv[1], "tick") == 0;
    if (is_tick) {
        now = own_the_tick_page(page);
        lapse_configure("LAPSE_CLOCK", "tick");
    } else if (strcmp(argv[1], "supplied") == 0) {
        lapse_use_clock(read_now, NS_PER_SECOND);
    } else if (!clock_counter_is_usable()) {
        return SKIPPED;
    }
    for (int zone = 0; zone < ORACLE_ZONES; zone++) {
        sites[zone] = lapse_site_create(names[zone], 1);
        scoped_sites[zone] = (lapse_site){.size = sizeof(lapse_site), .name = names[zone]};
    }
    own_profile_settle();
    unlink(page);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
