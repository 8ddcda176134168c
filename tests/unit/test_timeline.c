/* The timeline and the slow calls, on a clock that the test moves. */
#include "support.h"

#include "analysis/timeline.h"
#include "api/own_profile.h"

#include <stdlib.h>

enum { RING_SPANS = 65536 / sizeof(struct region_span) };

static uint64_t now;
static struct profile profile;
static timeline_tracks tracks;

static uint64_t read_now(void)
{
    return now;
}

static void call(const char *name, uint64_t ticks)
{
    LAPSE_BEGIN_NAMED(name, strlen(name));
    now += ticks;
    LAPSE_END();
}

static void read_tracks(void)
{
    timeline_free(&tracks);
    profile_free(&profile);
    assert_int_equal(own_profile_read(&profile), 0);
    assert_true(timeline_build(&tracks, &profile));
}

static void assert_call(uint32_t track, uint32_t index, const char *name, uint32_t depth,
                        uint64_t start, uint64_t end)
{
    assert_in_range(index, 0, tracks.at[track].calls.count - 1);
    const struct timeline_call *found = &tracks.at[track].calls.at[index];
    assert_string_equal(profile_zone_name(&profile, found->zone).bytes, name);
    assert_int_equal(found->depth, depth);
    assert_int_equal(found->start, start);
    assert_int_equal(found->end, end);
}

static int clear(void **state)
{
    lapse_clear();
    return 0;
}

static void a_ring_that_begins_inside_open_zones_still_nests(void **state)
{
    LAPSE_ZONE("open");
    LAPSE_BEGIN("long");
    for (int i = 0; i < 3 * RING_SPANS; i++)
        call("short", 1);
    LAPSE_END();
    read_tracks();
    uint32_t count = tracks.at[0].calls.count;
    assert_in_range(count, RING_SPANS - 2, RING_SPANS + 1);
    assert_true(tracks.at[0].is_cut && tracks.at[0].calls.at[0].is_open);
    assert_call(0, 0, "open", 0, 0, 3 * RING_SPANS);
    assert_call(0, 1, "long", 1, 0, 3 * RING_SPANS);
    assert_call(0, count - 1, "short", 2, 3 * RING_SPANS - 1, 3 * RING_SPANS);
}

static void very_long_and_very_deep_calls_are_exact(void **state)
{
    enum { DEPTH = 1500 };
    const uint64_t day = 86400 * NS_PER_SECOND;
    for (int i = 0; i < DEPTH; i++)
        LAPSE_BEGIN("deep");
    now += day;
    for (int i = 0; i < DEPTH; i++)
        LAPSE_END();
    read_tracks();
    assert_int_equal(tracks.at[0].calls.count, DEPTH);
    for (uint32_t i = 0; i < DEPTH; i++)
        assert_call(0, i, "deep", i, 0, day);
}

static void frame(uint64_t ticks, int parts)
{
    LAPSE_ZONE("frame");
    for (int i = 0; i < parts; i++)
        call("part", ticks / (uint64_t)parts);
}

static void the_slowest_calls_are_kept_however_long_ago(void **state)
{
    call("other", 5000000);
    frame(90000, 3);
    for (uint64_t i = 1; i <= 20; i++)
        frame(20000 + i, 1);
    for (int i = 0; i < 10 * RING_SPANS; i++)
        frame(20000, 2);
    read_tracks();
    assert_int_equal(tracks.count, 1 + 8);
    assert_true(tracks.at[1].is_slow_call && !tracks.at[1].is_cut);
    assert_int_equal(tracks.at[1].calls.count, 4);
    assert_call(1, 0, "frame", 0, 5000000, 5090000);
    assert_call(1, 3, "part", 1, 5060000, 5090000);
    assert_int_equal(tracks.at[8].calls.at[0].end - tracks.at[8].calls.at[0].start, 20014);
    lapse_clear();
    frame(20001, 1);
    read_tracks();
    assert_int_equal(tracks.count, 2);
}

static void a_slow_call_that_overflows_the_ring_keeps_its_end_and_says_so(void **state)
{
    frame(100 * RING_SPANS, 2 * RING_SPANS);
    read_tracks();
    assert_true(tracks.at[1].is_cut);
    assert_int_equal(tracks.at[1].calls.count, RING_SPANS);
    assert_call(1, 0, "frame", 0, 0, 100 * RING_SPANS);
}

static void rules_may_name_what_has_commas_and_equals_signs(void **state)
{
    struct slow_rules rules = {0};
    assert_true(slow_rules_add(&rules, "map<a, b>::operator== = 1.5 MS, @1f+20:abc=2us"));
    assert_int_equal(rules.count, 2);
    assert_string_equal(rules.at[0].name, "map<a, b>::operator==");
    assert_int_equal(rules.at[0].ns, 1500000);
    assert_true(rules.at[1].offset == 0x1f && rules.at[1].size == 0x20 &&
                strcmp(rules.at[1].name, "abc") == 0);
    assert_false(slow_rules_are_valid("frame=20"));
    assert_false(slow_rules_are_valid("=20ms"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_ring_that_begins_inside_open_zones_still_nests, clear),
        cmocka_unit_test_setup(very_long_and_very_deep_calls_are_exact, clear),
        cmocka_unit_test_setup(the_slowest_calls_are_kept_however_long_ago, clear),
        cmocka_unit_test_setup(a_slow_call_that_overflows_the_ring_keeps_its_end_and_says_so,
                               clear),
        cmocka_unit_test(rules_may_name_what_has_commas_and_equals_signs)};
    lapse_use_clock(read_now, NS_PER_SECOND);
    lapse_configure("LAPSE_TIMELINE", "64K");
    lapse_configure("LAPSE_SLOW", "fra*=20us");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
