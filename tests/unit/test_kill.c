/* A writer that is read while it runs, and killed at a random moment, always leaves a valid
 * profile. */
#include "support.h"

#include "os/os.h"
#include "profile/read.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLS = 200, WRITERS = 2, NAMES = 300, DEEPEST = 60 };

/* Shared with the writer, which counts each "job" after it has finished. */
static struct progress {
    uint64_t jobs[WRITERS];
    uint64_t seed;
    uint32_t writers;
} * progress;

static void recurse(uint64_t *seed, uint32_t depth)
{
    char name[16];
    LAPSE_FUNCTION();
    LAPSE_BEGIN_NAMED(name, (size_t)snprintf(name, sizeof name, "%u", random_below(seed, NAMES)));
    if (depth > 0)
        recurse(seed, depth - 1);
    LAPSE_END();
}

static void *write_for_ever(void *unused)
{
    uint32_t writer = fetch_and_add(&progress->writers, 1);
    uint64_t seed = progress->seed + writer;
    for (;;) {
        {
            LAPSE_ZONE_BYTES("job", 1);
            recurse(&seed, random_below(&seed, 16) ? 1 : random_below(&seed, DEEPEST));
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
    static const char *const clocks[] = {"counter", "counter", "tick", "os"};
    *progress = (struct progress){.seed = seed};
    pid_t pid = fork();
    if (pid != 0)
        return pid;
    pthread_t thread;
    lapse_configure("LAPSE_DIR", folder);
    lapse_configure("LAPSE_CLOCK", clocks[seed % COUNT_OF(clocks)]);
    lapse_configure("LAPSE_MEMORY", seed % 5 ? "64M" : "256K");
    for (int i = 1; i < WRITERS; i++)
        pthread_create(&thread, NULL, write_for_ever, NULL);
    write_for_ever(NULL);
    return 0;
}

static uint64_t finished_jobs(void)
{
    return load_relaxed(&progress->jobs[0]) + load_relaxed(&progress->jobs[1]);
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
    uint64_t finished_before = finished_jobs();
    assert_int_equal(profile_read(&profile, bytes, (size_t)file.st_size,
                                  &(struct reading){.is_running = is_alive}),
                     READ_OK);
    assert_true(summary_build(&summary, &profile, 0, profile.threads.count));

    struct figures job = summary.zones.at[zone_named(&summary, "job")].figures;
    assert_in_range(job.calls, finished_before, finished_jobs() + WRITERS);
    assert_in_range(job.bytes, finished_before, finished_jobs() + WRITERS);
    for (uint32_t zone = 1; !is_alive && zone < summary.zones.count; zone++) {
        struct figures figures = summary.zones.at[zone].figures;
        /* Each node is rounded to whole ns on its own. */
        assert_in_range(figures.total, figures.self,
                        WRITERS * (summary.elapsed + summary.nodes.count));
    }
    const struct history *history = &profile.processes.at[0].history;
    uint64_t lost = 0;
    for (uint32_t i = 0; i < profile.processes.at[0].warnings.count; i++)
        lost += profile.processes.at[0].warnings.at[i].count;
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
    int profiles = 0;
    assert_non_null(mkdtemp(folder));
    snprintf(pattern, sizeof pattern, "%s/*", folder);
    for (uint64_t round = 0, seed = 1; round < KILLS; round++) {
        glob_t found;
        pid_t writer = start_writer(folder, round);
        /* Some rounds strike during start-up, and the others once it is at work. */
        while (round % 4 != 1 && finished_jobs() == 0)
            os_sleep_ns(10000);
        if (round % 4 == 2 && glob(pattern, 0, NULL, &found) == 0) {
            assert_valid(found.gl_pathv[0], true);
            globfree(&found);
        }
        os_sleep_ns(random_below(&seed, 2000000));
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
        if (glob(pattern, 0, NULL, &found) != 0) {
            assert_int_equal(finished_jobs(), 0);
            continue;
        }
        bool is_draft = strchr(found.gl_pathv[0], '~') != NULL;
        if (!is_draft)
            assert_valid(found.gl_pathv[0], false);
        profiles += !is_draft;
        unlink(found.gl_pathv[0]);
        globfree(&found);
    }
    rmdir(folder);
    assert_in_range(profiles, KILLS * 3 / 4, KILLS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_moment_reads_and_no_finished_call_is_lost)};
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
