/* Any instruction may be a writer's last. So this reads its region after every one of them.
 * Usage: test_single_step counter|tick|timeline */
#include "support.h"

#include "clock/clock.h"
#include "clock/counter.h"
#include "lapse_jit.h"
#include "profile/read.h"
#include "record/state/open_zones.h"
#include "record/timeline/ring.h"
#include "region/control.h"
#include "stepped_functions.h"
#include "tick_page.h"
#include "totals.h"
#include "tracks.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77, REGION_SIZE = 4 << 20, MOST_THREADS = 2, MOST_STEPS = 128 };
enum { RING_SPANS = (64 << 10) / sizeof(struct region_span), SLOW_CALLS_KEPT = 8 };

/* The first round makes the records, the second meets no tick, and the last meets a few. */
enum { ROUNDS = 3, ROUND_WITHOUT_TICKS = 1, INSTRUCTIONS_PER_TICK = 200, TICKS_PER_READING = 100 };

/* Shared with the writer, which counts each thing after the library has returned from it. */
static volatile struct progress {
    uint64_t entered;
    uint64_t frames;
    uint64_t counter;
    uint64_t ticks_to_skip; /* once the test moves the counter */
    int round;
} * progress;

/* The writer's region, as it is after the latest instruction. */
static uint64_t copy[REGION_SIZE / sizeof(uint64_t)];

static bool is_tick;
static bool has_timeline;
static uint64_t instructions;
static region_u64 *tick_ns;
static uint64_t ticks_in_event; /* since the writer last entered a zone */

static void scoped_zones(void)
{
    LAPSE_ZONE("outer");
    progress->entered++;
    for (int i = 0; i < 2; i++) {
        LAPSE_ZONE_BYTES("inner", 1);
        progress->entered++;
    }
}

static void begun_zones(void)
{
    LAPSE_BEGIN("begun");
    progress->entered++;
    LAPSE_BEGIN_NAMED("named", 5);
    progress->entered++;
    LAPSE_END();
    LAPSE_END();
}

/* Each text is one letter, repeated as often as its place in the alphabet says. */
static void labels(void)
{
    LAPSE_ZONE("labelled");
    progress->entered++;
    LAPSE_TEXT("nnnnnnnnnnnnnn", 14);
    LAPSE_TEXT("ccc", 3);
    LAPSE_VALUE(7);
    if (progress->round < 2)
        LAPSE_MESSAGE("mmmmmmmmmmmmm", 13);
}

static void begin_named(char name)
{
    LAPSE_BEGIN_NAMED(&name, 1);
    progress->entered++;
}

static void fill_the_stack(void)
{
    while (innermost_zone(this_recorder) != this_recorder->thread->stack_last)
        begin_named('a');
}

static void stack_growth(void)
{
    const void *stack = this_recorder->thread->stack;
    begin_named('a');
    if (progress->round == 0 && this_recorder->thread->stack == stack)
        abort();
}

static void fill_the_table(void)
{
    const struct thread_record *thread = this_recorder->thread;
    for (char name = '0'; thread->table_used <= thread->table_mask / 2; name++) {
        begin_named(name);
        LAPSE_END();
    }
}

static void table_growth(void)
{
    const void *table = this_recorder->thread->table;
    begin_named('!');
    LAPSE_END();
    if (progress->round == 0 && this_recorder->thread->table == table)
        abort();
}

static void frames_and_counters(void)
{
    LAPSE_ZONE("across frames");
    progress->entered++;
    LAPSE_COUNTER("rising", progress->counter + 1);
    progress->counter++;
    LAPSE_FRAME();
    progress->frames++;
}

enum { OPEN_AT_THE_CLEAR = 2 };

static void a_clear(void)
{
    LAPSE_ZONE("across a clear");
    progress->entered++;
    if (progress->round == 0)
        lapse_clear();
    if (progress->round < 2)
        frames_and_counters();
}

static void pauses(void)
{
    LAPSE_ZONE("across a pause");
    progress->entered++;
    lapse_set_recording(0);
    LAPSE_BEGIN("unseen");
    lapse_set_recording(1);
    LAPSE_END();
}

static lapse_fiber *fiber;

static void fiber_switches(void)
{
    LAPSE_ZONE("scheduler");
    progress->entered++;
    lapse_fiber_switch(fiber);
    LAPSE_BEGIN("across a switch");
    progress->entered++;
    lapse_fiber_switch(NULL);
    lapse_fiber_switch(fiber);
    LAPSE_END();
    lapse_fiber_switch(NULL);
}

static void (*generated_code)(volatile uint64_t *entered);

static void generate_code(void)
{
    static const uint8_t increment_argument[] = {0x48, 0xff, 0x07};
    static const uint8_t ret = 0xc3;
    enum { ROOM = 4096 };
    uint8_t *start =
        mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *at = start;
    for (uint64_t block = 0; block < 4; block++) {
        at += lapse_jit_emit_enter(at, LAPSE_JIT_PROBE_MAX,
                                   lapse_jit_register(NULL, 1 + block % 2, NULL, 0));
        at = mempcpy(at, increment_argument, sizeof increment_argument);
    }
    at += lapse_jit_emit_exit(at, LAPSE_JIT_PROBE_MAX);
    *at = ret;
    generated_code = (void (*)(volatile uint64_t *))start;
}

static void jit_probes(void)
{
    generated_code(&progress->entered);
}

static void compiler_hooks(void)
{
    call_hooked_functions(&progress->entered);
}

static void fill_the_ring_to(uint64_t spans)
{
    const struct thread_record *thread = this_recorder->thread;
    do {
        begin_named('r');
        LAPSE_END();
    } while (thread->timeline->shared.end < spans);
}

static void fill_a_block(void)
{
    fill_the_ring_to(SPANS_IN_BLOCK - 2);
}

static void fill_the_ring(void)
{
    fill_the_ring_to(RING_SPANS - 1);
}

static void one_more_span(void)
{
    fill_the_ring_to(0);
}

/* Each is slower than the one before, so the last two take the places of others. */
static void a_slow_call(void)
{
    static uint64_t ticks;
    LAPSE_ZONE("slow");
    progress->entered++;
    one_more_span();
    progress->ticks_to_skip = ticks += 1 << 26;
    for (uint64_t start = counter_read(); counter_read() - start < ticks >> 12;)
        continue;
}

static void leave_one_place(void)
{
    for (int i = 1; i < SLOW_CALLS_KEPT; i++)
        a_slow_call();
}

static const struct scenario {
    const char *name;
    void (*prepare)(void); /* at full speed, as each step costs tens of microseconds */
    void (*run)(void);
} scenarios[] = {
    {"scoped zones", NULL, scoped_zones},
    {"begun zones", begun_zones, begun_zones},
    {"labels", NULL, labels},
    {"stack growth", fill_the_stack, stack_growth},
    {"table growth", fill_the_table, table_growth},
    {"frames and counters", NULL, frames_and_counters},
    {"a clear", frames_and_counters, a_clear},
    {"pauses", pauses, pauses},
    {"fiber switches", NULL, fiber_switches},
    {"JIT probes", jit_probes, jit_probes},
    {"compiler hooks", compiler_hooks, compiler_hooks},
    {"ring growth", fill_a_block, one_more_span},
    {"a ring that wraps", fill_the_ring, one_more_span},
    {"slow calls", leave_one_place, a_slow_call},
};

enum { SCENARIOS_OF_TIMELINE = 3 }; /* the last ones */

static void run_writer(const struct scenario *scenario, const char *folder)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lapse_configure("LAPSE_DIR", folder);
    lapse_configure("LAPSE_CLOCK", is_tick ? "tick" : "counter");
    lapse_configure("LAPSE_MEMORY", "4M");
    lapse_configure("LAPSE_TIMELINE", has_timeline ? "64K" : "0");
    if (scenario->run == a_slow_call)
        lapse_configure("LAPSE_SLOW", "slow=1ns");
    fiber = lapse_fiber_create("fiber");
    generate_code();
    LAPSE_BEGIN("all");
    progress->entered++;
    if (scenario->prepare)
        scenario->prepare();
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(SKIPPED);
    raise(SIGSTOP);
    for (; progress->round < ROUNDS; progress->round++)
        scenario->run();
    kill(getpid(), SIGSTOP);
}

struct watch {
    uint64_t clears;
    struct progress at_clear;
    uint64_t open_at_clear;
    uint32_t slow_calls;                           /* the most that a reading has had */
    uint64_t self_ticks[MOST_THREADS][MOST_STEPS]; /* at the instruction before */
};

/* Time that a step once had, and no longer has, was shown in the wrong place. */
static void assert_no_time_moves(struct watch *watch, const struct profile *profile)
{
    assert_in_range(profile->threads.count, 1, MOST_THREADS);
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        assert_in_range(thread->steps.count, 1, MOST_STEPS);
        for (uint32_t i = 1; i < thread->steps.count; i++) {
            assert_in_range(step_figures(thread, i)[COLUMN_TICKS], watch->self_ticks[at][i],
                            INT64_MAX);
            watch->self_ticks[at][i] = step_figures(thread, i)[COLUMN_TICKS];
        }
    }
}

static void assert_frames_and_counter(const struct watch *watch,
                                      const struct profile_process *process, uint64_t under_way)
{
    uint64_t frames = progress->frames - watch->at_clear.frames;
    uint64_t ticks = 0;
    assert_in_range(process->history.count, frames, frames + under_way);
    assert_int_equal(process->history.frames.count, process->history.count);
    for (uint32_t i = 0; i < process->history.frames.count; i++)
        ticks += process->history.frames.at[i].ticks;
    assert_in_range(ticks, 0, process->recorded_ticks);

    assert_in_range(process->counters.count, progress->counter > watch->at_clear.counter, 1);
    if (process->counters.count > 0) {
        struct counter_values values = process->counters.at[0].values;
        assert_in_range(values.last, progress->counter, progress->counter + under_way);
        assert_int_equal(values.min, watch->at_clear.counter + 1);
        assert_in_range(values.max, values.last, progress->counter + under_way);
    }
}

static void assert_label_is_whole(const struct profile_label *label)
{
    struct text text = label_text(label);
    for (size_t i = 0; i < text.length; i++)
        assert_int_equal(text.bytes[i], 'a' - 1 + text.length);
    if (label_has_value(label))
        assert_int_equal(label->value, 7);
}

static void assert_labels_are_whole(const struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->open.count; i++)
        assert_label_is_whole(label_in(&thread->labels, thread->open.at[i].label));
    for (uint32_t i = 0; i < thread->messages.count; i++)
        assert_label_is_whole(label_in(&thread->labels, thread->messages.at[i].label));
}

static void assert_timeline(struct watch *watch, const struct profile *profile, uint64_t under_way)
{
    timeline_tracks tracks;
    uint64_t calls = 0;
    uint32_t slow_calls = 0;
    bool is_cut = false;
    assert_true(timeline_build(&tracks, profile));
    for (uint32_t i = 0; i < tracks.count; i++) {
        const struct timeline_track *track = &tracks.at[i];
        assert_true(track_nests(track, profile));
        for (uint32_t at = 0; at < track->calls.count; at++)
            assert_label_is_whole(track->calls.at[at].label);
        if (track->is_slow_call) {
            assert_int_equal(track->calls.count, 2);
            assert_int_equal(track->calls.at[1].depth, 1);
        }
        slow_calls += track->is_slow_call;
        calls += track->is_slow_call ? 0 : track->calls.count;
        is_cut |= track->is_cut;
    }
    timeline_free(&tracks);
    uint64_t entered = progress->entered - watch->at_clear.entered + watch->open_at_clear;
    assert_in_range(calls, is_cut ? RING_SPANS : entered, entered + under_way);
    /* Only the one that is being replaced may be missing. */
    watch->slow_calls = (uint32_t)larger_of(watch->slow_calls, slow_calls);
    assert_in_range(watch->slow_calls - slow_calls, 0,
                    watch->slow_calls == SLOW_CALLS_KEPT ? under_way : 0);
}

/* `under_way` is 1 while the library may be ahead of what the writer has counted. */
static void assert_whole(struct watch *watch, bool has_moments, uint64_t under_way)
{
    struct profile profile = {0};
    assert_int_equal(profile_read(&profile, copy, REGION_SIZE,
                                  &(struct reading){.keeps_timelines = has_moments}),
                     READ_OK);
    const struct profile_process *process = &profile.processes.at[0];
    struct totals totals = totals_of(&profile);
    uint64_t entered = progress->entered - watch->at_clear.entered;
    assert_in_range(totals.calls, entered, entered + under_way);
    assert_in_range(totals.single_calls, entered, entered + under_way + under_way);
    /* The switch itself belongs to neither fiber. */
    bool has_switched = profile.threads.count > 1 || profile.threads.at[0].has_ended;
    /* lapse first stops the thread's time and then notes for how long, all within one event. */
    uint64_t unnoted = under_way && profile.threads.at[0].leaves_out
                           ? (is_tick ? ticks_in_event : TICKS_PER_READING)
                           : 0;
    assert_in_range(totals.ticks + totals.left_out_ticks,
                    has_switched ? 0 : ticks_since(process->recorded_ticks, unnoted),
                    process->recorded_ticks);
    assert_int_equal(process->warnings.count, 0);
    assert_frames_and_counter(watch, process, under_way);
    assert_labels_are_whole(profile.threads.at);
    if (has_moments && has_timeline)
        assert_timeline(watch, &profile, under_way);
    if (!has_moments)
        assert_no_time_moves(watch, &profile);
    profile_free(&profile);
}

static void assert_reads_rightly(struct watch *watch, const char *region, uint64_t under_way)
{
    struct region_live *live = REGION_AT(region_live, copy, REGION_LIVE_OFFSET);
    uint32_t used = REGION_AT(region_header, region, 0)->used;
    static struct progress last_progress;
    struct progress now = *progress;
    /* Most instructions change nothing that a reading depends on. */
    if (under_way && now.entered == last_progress.entered && now.frames == last_progress.frames &&
        now.counter == last_progress.counter && memcmp(copy, region, used) == 0)
        return;
    last_progress = now;
    memcpy(copy, region, used);
    if (control_read(live).state.clears != watch->clears)
        *watch = (struct watch){.clears = control_read(live).state.clears,
                                .at_clear = now,
                                .open_at_clear = OPEN_AT_THE_CLEAR};
    assert_whole(watch, true, under_way);
    /* A moment can be later than the last event, and whose time that is is not known yet. */
    memset(live->moments, 0, sizeof live->moments);
    assert_whole(watch, false, under_way);
    memcpy(live->moments, REGION_AT(region_live, region, REGION_LIVE_OFFSET)->moments,
           sizeof live->moments);
}

static const char *map_and_remove_region(const char *folder)
{
    char pattern[32];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    int descriptor = open(found.gl_pathv[0], O_RDONLY);
    const char *region = mmap(NULL, REGION_SIZE, PROT_READ, MAP_SHARED, descriptor, 0);
    assert_ptr_not_equal(region, MAP_FAILED);
    close(descriptor);
    unlink(found.gl_pathv[0]);
    rmdir(folder);
    globfree(&found);
    return region;
}

static int wait_for_stop(pid_t writer)
{
    int status;
    assert_int_equal(waitpid(writer, &status, 0), writer);
    if (WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED)
        skip();
    assert_true(WIFSTOPPED(status));
    return WSTOPSIG(status);
}

/* Stepping is so slow that with the true counter every event would be due to check its rate. */
static void slow_the_counter(pid_t writer, uint64_t *counter)
{
    enum { RDTSC = 0x310f };
    struct user_regs_struct registers;
    assert_int_equal(ptrace(PTRACE_GETREGS, writer, NULL, &registers), 0);
    if ((uint16_t)ptrace(PTRACE_PEEKTEXT, writer, (void *)registers.rip, NULL) != RDTSC)
        return;
    *counter += TICKS_PER_READING + progress->ticks_to_skip;
    progress->ticks_to_skip = 0;
    registers.rax = (uint32_t)*counter;
    registers.rdx = *counter >> 32;
    registers.rip += sizeof(uint16_t);
    assert_int_equal(ptrace(PTRACE_SETREGS, writer, NULL, &registers), 0);
}

static void every_instruction_leaves_a_whole_profile(void **state)
{
    char folder[] = "steps-XXXXXX";
    uint64_t seed = 1;
    assert_non_null(mkdtemp(folder));
    *progress = (struct progress){0};
    *tick_ns = 0;
    pid_t writer = fork();
    if (writer == 0) {
        run_writer(*state, folder);
        _exit(1);
    }
    int stop = wait_for_stop(writer);
    ptrace(PTRACE_SETOPTIONS, writer, NULL, (void *)PTRACE_O_EXITKILL);
    const char *region = map_and_remove_region(folder);
    struct watch watch = {0};
    progress->ticks_to_skip = 0;
    uint64_t counter = counter_read();
    uint64_t entered = progress->entered;
    uint64_t tick_at_entry = *tick_ns;
    do {
        assert_reads_rightly(&watch, region, 1);
        instructions++;
        if (!is_tick)
            slow_the_counter(writer, &counter);
        else if (progress->round != ROUND_WITHOUT_TICKS &&
                 random_below(&seed, INSTRUCTIONS_PER_TICK) == 0)
            *tick_ns += TICK_PERIOD_NS;
        if (progress->entered != entered)
            tick_at_entry = *tick_ns;
        entered = progress->entered;
        ticks_in_event = *tick_ns - tick_at_entry;
        assert_int_equal(ptrace(PTRACE_SINGLESTEP, writer, NULL, NULL), 0);
        stop = wait_for_stop(writer);
    } while (stop == SIGTRAP);
    assert_int_equal(stop, SIGSTOP);
    assert_in_range(progress->entered, 1 + ROUNDS, UINT32_MAX);
    assert_reads_rightly(&watch, region, 0);
    kill(writer, SIGKILL);
    waitpid(writer, NULL, 0);
    munmap((void *)region, REGION_SIZE);
}

int main(int argc, char **argv)
{
    struct CMUnitTest tests[COUNT_OF(scenarios)];
    for (size_t i = 0; i < COUNT_OF(scenarios); i++)
        tests[i] = (struct CMUnitTest){.name = scenarios[i].name,
                                       .test_func = every_instruction_leaves_a_whole_profile,
                                       .initial_state = (void *)&scenarios[i]};
    if (IS_SLOW_BUILD) {
        puts("skipped: this build has too many instructions to step through");
        return SKIPPED;
    }
    is_tick = strcmp(argv[1], "tick") == 0;
    has_timeline = strcmp(argv[1], "timeline") == 0;
    if (!is_tick && !clock_counter_is_usable())
        return SKIPPED;
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    char page[] = "ticker-XXXXXX";
    tick_ns = own_the_tick_page(page);
    /* Two processes that take turns are much quicker on one core. */
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    size_t count = COUNT_OF(tests) - (has_timeline ? 0 : SCENARIOS_OF_TIMELINE);
    int failures = _cmocka_run_group_tests(argv[1], tests, count, NULL, NULL);
    printf("%llu instructions\n", (unsigned long long)instructions);
    unlink(page);
    return failures;
}
