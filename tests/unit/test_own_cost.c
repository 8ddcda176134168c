/* Taking lapse's own cost out, with a clock and a cost that the test supplies. */
#include "analysis/own_cost.h"
#include "api/own_profile.h"
#include "support.h"

enum { COST = 10, INSIDE = 6, OUTSIDE = 4, OWN_COST = 120000 + 100 + 12000 + 48406 };

static uint64_t now;

static uint64_t read_now(void)
{
    return now;
}

static void call_often(const char *name, int calls, uint64_t ticks)
{
    for (int i = 0; i < calls; i++) {
        LAPSE_BEGIN_NAMED(name, strlen(name));
        now += ticks;
        LAPSE_END();
    }
}

/* As with the tick clock, one of the two paths to "tiny" has caught no time at all. */
static int record(void **state)
{
    static struct profile profile;
    lapse_clear();
    LAPSE_BEGIN("loop");
    now += 900000;
    call_often("tiny", 10000, 0);
    call_often("heavy", 2000, 1000);
    call_often("empty", 100, 1);
    LAPSE_END();
    call_often("tiny", 10000, 14);
    *state = &profile;
    int error = own_profile_read(&profile);
    profile.processes.at[0].facts.zone_cost_ps = COST * 1000;
    return error;
}

static int forget(void **state)
{
    profile_free(*state);
    return 0;
}

static struct summary_zone zone_of(const struct summary *summary, const char *name)
{
    return summary->zones.at[zone_named(summary, name)];
}

static void the_cost_moves_to_its_own_row_and_nothing_is_lost(void **state)
{
    struct summary summary;
    assert_true(own_cost_take_out(*state, &(struct error){0}));
    assert_true(summary_build(&summary, *state, 0, 1));
    assert_int_equal(zone_of(&summary, "tiny").figures.self, 140000 - 20000 * INSIDE);
    assert_int_equal(zone_of(&summary, "tiny").own, 20000 * INSIDE);
    assert_int_equal(zone_of(&summary, "tiny").figures.calls, 20000);
    assert_int_equal(zone_of(&summary, "empty").figures.self, 0);
    assert_int_equal(zone_of(&summary, "heavy").figures.self, 2000 * (1000 - INSIDE));
    assert_int_equal(zone_of(&summary, "loop").figures.self, 900000 - INSIDE - 12100 * OUTSIDE);
    assert_int_equal(zone_of(&summary, "loop").figures.total, 851594 + 1988000);
    assert_int_equal(zone_of(&summary, "(lapse)").figures.self, OWN_COST);
    assert_int_equal(summary.nodes.at[0].figures.total, 900000 + 2000000 + 100 + 140000);
    summary_free(&summary);
}

static uint64_t own_cost_in(const struct profile *profile)
{
    struct summary summary;
    assert_true(summary_build(&summary, profile, 0, 1));
    uint64_t own_cost = summary.own_cost;
    summary_free(&summary);
    return own_cost;
}

static void the_cost_is_one_figure_before_and_after(void **state)
{
    assert_int_equal(own_cost_in(*state), OWN_COST);
    assert_true(own_cost_take_out(*state, &(struct error){0}));
    assert_int_equal(own_cost_in(*state), OWN_COST);
}

static void what_was_measured_is_not_estimated_too(void **state)
{
    enum { MEASURED = 777777, OF_THE_REST = OWN_COST - 20000 * INSIDE - 10000 * OUTSIDE };
    struct profile *profile = *state;
    struct summary summary;
    profile->threads.at[0].leaves_out = LEAVES_OUT_HOOKS;
    profile->threads.at[0].left_out_ticks = MEASURED;
    for (uint32_t i = 0; i < profile->zones.count; i++)
        if (strcmp(profile_zone_name(profile, i).bytes, "tiny") == 0)
            profile->zones.at[i].kind = ZONE_SYMBOL;
    assert_int_equal(own_cost_in(profile), MEASURED + OF_THE_REST);
    assert_true(own_cost_take_out(profile, &(struct error){0}));
    assert_true(summary_build(&summary, profile, 0, 1));
    assert_int_equal(summary.own_cost, MEASURED + OF_THE_REST);
    assert_int_equal(zone_of(&summary, "(lapse)").figures.self, MEASURED + OF_THE_REST);
    assert_int_equal(zone_of(&summary, "tiny").figures.self, 140000);
    summary_free(&summary);
}

static void only_functions_that_are_mostly_hooks_and_matter_are_named(void **state)
{
    struct profile *profile = *state;
    struct summary summary;
    profile->processes.at[0].facts.zone_cost_ps = 2 * COST * 1000;
    assert_true(summary_build(&summary, profile, 0, 1));
    assert_int_equal(own_cost_find_costly_hooks(&summary).count, 0);
    for (uint32_t i = 0; i < profile->zones.count; i++)
        profile->zones.at[i].kind = ZONE_SYMBOL;
    struct costly_hooks costly = own_cost_find_costly_hooks(&summary);
    assert_int_equal(costly.count, 1);
    assert_int_equal(costly.zones[0], zone_named(&summary, "tiny"));
    summary_free(&summary);
}

static void an_unknown_cost_is_refused(void **state)
{
    struct profile *profile = *state;
    struct error error = {0};
    profile->processes.at[0].facts.zone_cost_ps = 0;
    assert_false(own_cost_take_out(profile, &error));
    assert_non_null(strstr(error.cause, "supplied clock"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(the_cost_moves_to_its_own_row_and_nothing_is_lost, record,
                                        forget),
        cmocka_unit_test_setup_teardown(the_cost_is_one_figure_before_and_after, record, forget),
        cmocka_unit_test_setup_teardown(what_was_measured_is_not_estimated_too, record, forget),
        cmocka_unit_test_setup_teardown(only_functions_that_are_mostly_hooks_and_matter_are_named,
                                        record, forget),
        cmocka_unit_test_setup_teardown(an_unknown_cost_is_refused, record, forget),
    };
    lapse_use_clock(read_now, 1000000000);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
