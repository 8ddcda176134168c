/* A writer that is read while it runs, and killed at a random moment, always leaves a valid
 * profile. Usage: test_kill [KILLS] */
#include "support.h"

#include "os/os.h"
#include "profile/read.h"
#include "totals.h"
#include "tracks.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WRITERS = 8, NAMES = 300, DEEPEST = 60 };
enum { TURN_NS = 100000, LONGEST_WAIT_NS = 500000, FEW_JOBS = 20, JOBS_TO_WRAP_A_RING = 1000 };

/* Shared with the writer, which counts each zone once it is open, and each "job" once it is over.
 */
static struct progress {
    uint64_t entered[WRITERS];
    uint64_t jobs[WRITERS];
    uint64_t seed;
    uint32_t writers;
} * progress;

static int kills = IS_SLOW_BUILD ? 100 : 200;

/* The periods share no factor, so that every mixture comes up. */
static const char *clock_of_round(void)
{
    static const char *const clocks[] = {"counter", "tick", "os"};
    return clocks[progress->seed % COUNT_OF(clocks)];
}

static bool is_short_of_memory(void)
{
    return progress->seed % 5 == 0;
}

static bool has_timeline(void)
{
    return progress->seed % 7 < 3;
}

static bool is_killed_at_start(void)
{
    return progress->seed % 8 == 1;
}

static bool is_read_alive(void)
{
    return progress->seed % 16 == 2;
}

static void set_timer(timer_t timer, long ns)
{
    if (timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = ns}, NULL) != 0)
        abort();
}

static timer_t timer_for_this_thread(int signal)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
    timer_t timer;
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        abort();
    return timer;
}

/* Set anew for each turn: a periodic one could leave no time between two signals. */
static _Thread_local timer_t turn_timer;

/* The kernel strikes on time, while the test would have to wait for a core. */
static void be_killed_soon(uint64_t *seed)
{
    set_timer(timer_for_this_thread(SIGKILL), 1 + random_below(seed, LONGEST_WAIT_NS));
}

/* With few cores, this is what stops each thread at an instruction of its own. */
static void give_way(int signal)
{
    int saved_errno = errno;
    os_sleep_ns(TURN_NS);
    set_timer(turn_timer, 2L * TURN_NS);
    errno = saved_errno;
}

static void recurse(uint32_t writer, uint64_t *seed, uint32_t depth)
{
    char name[16];
    LAPSE_FUNCTION();
    add_alone(&progress->entered[writer], 1);
    LAPSE_BEGIN_NAMED(name, (size_t)snprintf(name, sizeof name, "%u", random_below(seed, NAMES)));
    add_alone(&progress->entered[writer], 1);
    if (depth > 0)
        recurse(writer, seed, depth - 1);
    LAPSE_END();
}

static void *write_for_ever(void *unused)
{
    uint32_t writer = fetch_and_add(&progress->writers, 1);
    uint64_t seed = progress->seed * WRITERS + writer;
    uint64_t last_job = random_below(&seed, progress->seed % 11 ? FEW_JOBS : JOBS_TO_WRAP_A_RING);
    turn_timer = timer_for_this_thread(SIGUSR1);
    set_timer(turn_timer, 1 + random_below(&seed, TURN_NS));
    for (uint64_t job = 0;; job++) {
        if (writer == WRITERS - 1 && job == last_job && !is_read_alive())
            be_killed_soon(&seed);
        {
            LAPSE_ZONE_BYTES("job", 1);
            add_alone(&progress->entered[writer], 1);
            recurse(writer, &seed, random_below(&seed, 16) ? 1 : random_below(&seed, DEEPEST));
        }
        add_alone(&progress->jobs[writer], 1);
        LAPSE_COUNTER("seed", seed);
        if (writer == 0)
            LAPSE_FRAME();
    }
    return unused;
}

static pid_t start_writer(const char *folder, uint64_t seed)
{
    *progress = (struct progress){.seed = seed};
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    pthread_t thread;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (lapse_configure("LAPSE_DIR", folder) != 0 ||
        lapse_configure("LAPSE_CLOCK", clock_of_round()) != 0 ||
        lapse_configure("LAPSE_MEMORY", is_short_of_memory() ? "256K" : "64M") != 0 ||
        (has_timeline() && (lapse_configure("LAPSE_TIMELINE", "64K") != 0 ||
                            lapse_configure("LAPSE_SLOW", "job=1us") != 0)))
        abort();
    signal(SIGUSR1, give_way);
    if (is_killed_at_start())
        be_killed_soon(&seed);
    for (int i = 1; i < WRITERS; i++)
        pthread_create(&thread, NULL, write_for_ever, NULL);
    write_for_ever(NULL);
    return 0;
}

static uint64_t sum_of(const uint64_t *counts)
{
    uint64_t sum = 0;
    for (int writer = 0; writer < WRITERS; writer++)
        sum += load_acquire(&counts[writer]);
    return sum;
}

static uint64_t count_warnings(const struct profile_process *process, enum warning_code code)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < process->warnings.count; i++)
        count += process->warnings.at[i].code == code ? process->warnings.at[i].count : 0;
    return count;
}

/* How often each kind of moment came up, so that none can fall out of the test unseen. */
static struct {
    int live_readings, profiles, with_drops, whole_timelines, wrapped_rings, slow_calls;
} seen;

static void assert_no_call_is_lost(const struct profile *profile, uint64_t entered_before,
                                   bool is_alive)
{
    struct totals totals = totals_of(profile);
    uint64_t dropped = count_warnings(&profile->processes.at[0], WARNING_DROPPED_NO_MEMORY);
    uint64_t entered = sum_of(progress->entered);
    assert_in_range(dropped, 0, is_short_of_memory() ? UINT64_MAX : 0);
    assert_in_range(totals.calls + dropped, entered_before, entered + WRITERS);
    /* A call is put in its histogram just before it leaves the stack. */
    if (!is_alive)
        assert_in_range(totals.single_calls + dropped, entered, entered + WRITERS);
    seen.with_drops += dropped > 0;
}

static void assert_timeline(const struct profile *profile, bool is_alive)
{
    timeline_tracks tracks;
    uint64_t calls = 0;
    bool is_cut = false;
    assert_true(timeline_build(&tracks, profile));
    for (const struct timeline_track *track = tracks.at, *end = track ? track + tracks.count : NULL;
         track != end; track++) {
        assert_true(track_nests(track, profile));
        is_cut |= track->is_cut && !track->is_slow_call;
        calls += track->is_slow_call ? 0 : track->calls.count;
        seen.slow_calls += track->is_slow_call;
        for (uint32_t i = 0; track->is_slow_call && i < track->calls.count; i++) {
            struct text name = profile->texts.at[profile->zones.at[track->calls.at[i].zone].name];
            assert_int_equal(strcmp(name.bytes, "job") == 0, i == 0);
            assert_int_equal(track->calls.at[i].depth == 0, i == 0);
        }
    }
    timeline_free(&tracks);
    seen.wrapped_rings += is_cut;
    if (is_alive || is_cut || is_short_of_memory() || strcmp(clock_of_round(), "tick") == 0)
        return;
    assert_in_range(calls, sum_of(progress->entered), sum_of(progress->entered) + WRITERS);
    seen.whole_timelines++;
}

static void assert_valid(const char *path, bool is_alive)
{
    struct profile profile = {0};
    struct summary summary;
    struct stat file;
    int descriptor = open(path, O_RDONLY);
    assert_int_equal(fstat(descriptor, &file), 0);
    assert_int_equal(os_shared_is_in_use(descriptor), is_alive);
    void *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
    uint64_t entered_before = sum_of(progress->entered);
    uint64_t finished_before = sum_of(progress->jobs);
    assert_int_equal(
        profile_read(&profile, bytes, (size_t)file.st_size,
                     &(struct reading){.is_running = is_alive, .keeps_timelines = true}),
        READ_OK);
    assert_true(summary_build(&summary, &profile, 0, profile.threads.count));

    struct figures job = summary.zones.at[zone_named(&summary, "job")].figures;
    uint64_t fewest_jobs = is_short_of_memory() ? 0 : finished_before;
    assert_in_range(job.calls, fewest_jobs, sum_of(progress->jobs) + WRITERS);
    assert_in_range(job.bytes, fewest_jobs, sum_of(progress->jobs) + WRITERS);
    assert_no_call_is_lost(&profile, entered_before, is_alive);
    if (has_timeline())
        assert_timeline(&profile, is_alive);
    for (uint32_t zone = 1; !is_alive && zone < summary.zones.count; zone++) {
        struct figures figures = summary.zones.at[zone].figures;
        /* Each node is rounded to whole ns on its own. */
        assert_in_range(figures.total, figures.self,
                        WRITERS * (summary.elapsed + summary.nodes.count));
    }
    const struct history *history = &profile.processes.at[0].history;
    uint64_t lost = count_warnings(&profile.processes.at[0], WARNING_FRAME_DROPPED);
    assert_in_range(history->count, 0, load_relaxed(&progress->jobs[0]));
    if (!is_alive) {
        assert_in_range(history->count + lost + 1, progress->jobs[0], UINT32_MAX);
        assert_in_range(history->frames.count, smaller_of(history->count, 1), history->count);
    }
    summary_free(&summary);
    profile_free(&profile);
    munmap(bytes, (size_t)file.st_size);
    close(descriptor);
}

static void every_moment_reads_and_no_finished_call_is_lost(void **state)
{
    char folder[] = "kills-XXXXXX";
    char pattern[32];
    assert_non_null(mkdtemp(folder));
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    for (uint64_t round = 0; round < (uint64_t)kills; round++) {
        glob_t found;
        int status;
        pid_t writer = start_writer(folder, round);
        if (is_read_alive()) {
            while (sum_of(progress->jobs) == 0)
                os_sleep_ns(TURN_NS);
            assert_int_equal(glob(pattern, 0, NULL, &found), 0);
            assert_valid(found.gl_pathv[0], true);
            seen.live_readings++;
            globfree(&found);
            kill(writer, SIGKILL);
        }
        assert_int_equal(waitpid(writer, &status, 0), writer);
        assert_int_equal(status, SIGKILL);
        if (glob(pattern, 0, NULL, &found) != 0) {
            assert_int_equal(sum_of(progress->jobs), 0);
            continue;
        }
        bool is_draft = strchr(found.gl_pathv[0], '~') != NULL;
        if (!is_draft)
            assert_valid(found.gl_pathv[0], false);
        seen.profiles += !is_draft;
        unlink(found.gl_pathv[0]);
        globfree(&found);
    }
    rmdir(folder);
    print_message("%d kills left %d profiles; %d live readings, %d with drops, %d whole timelines, "
                  "%d with wrapped rings, %d slow calls\n",
                  kills, seen.profiles, seen.live_readings, seen.with_drops, seen.whole_timelines,
                  seen.wrapped_rings, seen.slow_calls);
    assert_in_range(seen.profiles, kills * 3 / 4, kills);
    assert_true(seen.live_readings > 0 && seen.whole_timelines > 0 && seen.wrapped_rings > 0 &&
                seen.slow_calls > 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_moment_reads_and_no_finished_call_is_lost)};
    kills = argc > 1 ? (int)strtol(argv[1], NULL, 10) : kills;
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
