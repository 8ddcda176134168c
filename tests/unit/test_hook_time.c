/* Gives one tick after each instruction of some hooked calls in turn, and sees where it goes. */
#include "support.h"

#include "api/own_profile.h"
#include "record/state/recorder.h"
#include "stepped_functions.h"
#include "tick_page.h"
#include "trap_flag.h"

#include <stdlib.h>
#include <unistd.h>

enum { SHORT_TICK = 1000, LONG_TICK = 1000000 };

static region_u64 *tick_ns;
static volatile uint64_t entered;

static volatile struct trial {
    uint64_t steps_left;
    uint64_t entered; /* before the latest instruction */
    uint64_t tick;    /* 0 if the calls were over first */
    bool is_over;
    bool was_in_body;
    bool was_recording; /* the hook had its hold on the recorder */
} trial;

static void after_instruction(int signal, siginfo_t *info, void *interrupted)
{
    if (trial.is_over) {
        stop_stepping(interrupted);
    } else if (trial.steps_left-- > 0) {
        trial.entered = entered;
    } else {
        trial.was_in_body = entered != trial.entered;
        trial.was_recording = recorder_is_busy(this_recorder);
        *tick_ns += trial.tick = trial.was_recording ? LONG_TICK : SHORT_TICK;
        stop_stepping(interrupted);
    }
}

struct times {
    uint64_t in_functions, in_hooks, longest_call;
};

static struct times read_times(void)
{
    struct profile profile = {0};
    assert_int_equal(own_profile_read(&profile), 0);
    const struct profile_thread *thread = &profile.threads.at[0];
    struct times times = {.in_hooks = thread->left_out_ticks};
    for (uint32_t i = 1; i < thread->steps.count; i++)
        times.in_functions += step_figures(thread, i)[COLUMN_TICKS];
    for (uint32_t i = 0; i < thread->tallies.count; i++)
        times.longest_call = larger_of(times.longest_call, thread->tallies.at[i].max_ticks);
    profile_free(&profile);
    return times;
}

static struct times tick_after(uint64_t instructions)
{
    lapse_clear();
    /* The stepped calls then find their records ready. */
    call_hooked_functions(&entered);
    trial = (struct trial){.steps_left = instructions, .entered = entered};
    start_stepping();
    call_hooked_functions(&entered);
    trial.is_over = true;
    return read_times();
}

static void a_tick_goes_to_a_function_or_to_the_hooks(void **state)
{
    uint64_t in_bodies = 0, while_recording = 0, in_hooks = 0;
    bool has_timeline = getenv("LAPSE_TIMELINE") != NULL;
    uint64_t longest_call = 0;
    for (uint64_t instructions = 0;; instructions++) {
        struct times times = tick_after(instructions);
        assert_true(times.in_functions + times.in_hooks == trial.tick ||
                    times.in_functions + times.in_hooks == 0);
        if (trial.tick == 0)
            break;
        if (trial.was_in_body)
            assert_int_equal(times.in_functions, trial.tick);
        if (trial.was_recording)
            assert_int_equal(times.in_hooks, trial.tick);
        in_bodies += trial.was_in_body;
        while_recording += trial.was_recording;
        in_hooks += times.in_hooks > 0;
        longest_call = larger_of(longest_call, times.longest_call);
    }
    assert_int_equal(in_bodies, 8);
    assert_in_range(while_recording, in_bodies, in_hooks - 1);
    assert_int_equal(longest_call, has_timeline ? LONG_TICK : SHORT_TICK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tick_goes_to_a_function_or_to_the_hooks)};
    char page[] = "ticker-XXXXXX";
    tick_ns = own_the_tick_page(page);
    lapse_configure("LAPSE_CLOCK", "tick");
    LAPSE_BEGIN("start");
    LAPSE_END();
    unlink(page);
    /* Far ahead, so that no reading of the true time moves it. */
    *tick_ns += 1000 * NS_PER_SECOND;
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = after_instruction, .sa_flags = SA_SIGINFO}, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
