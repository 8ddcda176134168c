/*
 * A server in outline: threads come and go, frames end, and another process reads the profile
 * throughout. It fails unless memory stays flat and every call is counted. Usage: soak ZONES
 */
#include "lapse.h"

#include "api/own_profile.h"
#include "os/os.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORKERS = 4,
    ROUTES = 8,
    DEEPEST = 6,
    REQUESTS_PER_FRAME = 512,
    /* By then, ended threads are pooled and the history has begun to use its room again. */
    THREADS_TO_SETTLE = 2000,
    FEWEST_THREADS = 2 * THREADS_TO_SETTLE,
    MOST_ZONES_PER_THREAD = 250000,
    /* A rare duration still earns a histogram row now and then. */
    REGION_GROWTH_PERCENT = 10,
    PRIVATE_GROWTH_KB = 512,
    READER_PAUSE_NS = 200000000,
};

/* Shared with the reader. */
static struct progress {
    uint64_t zones; /* of the threads that have ended */
    uint64_t readings;
    bool is_done;
} * progress;

static uint64_t zones_per_thread;

static void fail(const char *what)
{
    fprintf(stderr, "soak: %s\n", what);
    exit(1);
}

static uint64_t parse(uint64_t depth)
{
    LAPSE_FUNCTION();
    return 1 + (depth > 0 ? parse(depth - 1) : 0);
}

/* Returns the number of zones that it entered. */
static uint64_t serve(uint64_t request)
{
    enum { ROWS = 32 };
    char route[] = {'/', (char)('a' + request % ROUTES)};
    LAPSE_FUNCTION();
    uint64_t zones = 2 + parse(request % DEEPEST);
    LAPSE_BEGIN_NAMED(route, sizeof route);
    for (int row = 0; row < ROWS; row++, zones++) {
        LAPSE_ZONE("row");
    }
    LAPSE_BYTES(ROWS);
    LAPSE_END();
    return zones;
}

static void *work(void *unused)
{
    uint64_t zones = 0;
    LAPSE_THREAD_NAME("worker");
    for (uint64_t request = 0; zones < zones_per_thread; request++) {
        zones += serve(request);
        if (request % REQUESTS_PER_FRAME == 0) {
            LAPSE_COUNTER("requests", request);
            LAPSE_FRAME();
        }
    }
    fetch_and_add(&progress->zones, zones);
    return unused;
}

static void run_threads(uint64_t count)
{
    pthread_t workers[WORKERS];
    for (uint64_t i = 0; i < count + WORKERS; i++) {
        if (i >= WORKERS)
            pthread_join(workers[i % WORKERS], NULL);
        if (i < count && pthread_create(&workers[i % WORKERS], NULL, work, NULL) != 0)
            fail("cannot start a thread");
    }
}

static uint64_t read_calls(const void *region, size_t size)
{
    struct profile profile = {0};
    uint64_t calls = 0;
    if (profile_read(&profile, region, size, &(struct reading){.is_running = true}) != READ_OK)
        fail("the profile does not read");
    for (uint32_t at = 0; at < profile.threads.count; at++)
        for (uint32_t i = 1; i < profile.threads.at[at].steps.count; i++)
            calls += step_figures(&profile.threads.at[at], i)[COLUMN_CALLS];
    profile_free(&profile);
    return calls;
}

static pid_t start_reader(const struct region *region)
{
    /* A child's own view of the region is replaced, so it gets a second one. */
    const void *view = mremap(region->shared.memory, 0, region->capacity, MREMAP_MAYMOVE);
    size_t size = region->capacity;
    pid_t writer = getpid();
    pid_t reader = view == MAP_FAILED ? -1 : fork();
    if (reader < 0)
        fail("cannot start the reader");
    if (reader > 0) {
        munmap((void *)view, size);
        return reader;
    }
    for (uint64_t seen = 0; !load_acquire(&progress->is_done) && getppid() == writer;) {
        uint64_t least = larger_of(seen, load_acquire(&progress->zones));
        seen = read_calls(view, size);
        if (seen < least)
            fail("a reading lacks calls that had finished");
        progress->readings++;
        os_sleep_ns(READER_PAUSE_NS);
    }
    _exit(0);
}

struct memory {
    uint64_t region_kb;
    uint64_t private_kb;
};

static struct memory report_memory(const struct region *region)
{
    struct memory memory = {.region_kb = load_acquire(&region_header(region)->used) / 1024};
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "RssAnon:", strlen("RssAnon:")) == 0)
            memory.private_kb = strtoull(line + strlen("RssAnon:"), NULL, 10);
    if (!status || memory.private_kb == 0)
        fail("cannot measure memory");
    fclose(status);
    printf("%14" PRIu64 " zones %8" PRIu64 " KB of region %8" PRIu64 " KB private\n",
           progress->zones, memory.region_kb, memory.private_kb);
    fflush(stdout);
    return memory;
}

int main(int argc, char **argv)
{
    enum { STAGES = 10 };
    uint64_t zones = argc == 2 ? (uint64_t)strtod(argv[1], NULL) : 0;
    if (zones == 0)
        fail("usage: soak ZONES");
    zones_per_thread = smaller_of(zones / FEWEST_THREADS + 1, MOST_ZONES_PER_THREAD);
    uint64_t threads_per_stage = (zones / zones_per_thread - THREADS_TO_SETTLE) / STAGES + 1;
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const struct anchor *anchor = own_profile_settle();
    if (!anchor)
        fail("there is no profile");
    const struct region *region = &anchor->region;
    pid_t reader = start_reader(region);

    run_threads(THREADS_TO_SETTLE);
    struct memory settled = report_memory(region);
    for (int stage = 0; stage < STAGES; stage++) {
        run_threads(threads_per_stage);
        struct memory memory = report_memory(region);
        /* A sanitizer keeps a record of every thread that has ever run. */
        if (memory.region_kb > settled.region_kb * (100 + REGION_GROWTH_PERCENT) / 100 ||
            (!IS_SLOW_BUILD && memory.private_kb > settled.private_kb + PRIVATE_GROWTH_KB))
            fail("memory grows");
    }

    int status;
    store_release(&progress->is_done, true);
    if (waitpid(reader, &status, 0) != reader || status != 0 || progress->readings == 0)
        fail("the reader failed");
    uint64_t calls = read_calls(region->shared.memory, region->capacity);
    printf("%14" PRIu64 " calls counted, on %" PRIu64 " threads, with %" PRIu64 " readings\n",
           calls, THREADS_TO_SETTLE + STAGES * threads_per_stage, progress->readings);
    if (calls != progress->zones)
        fail("the calls do not add up");
    return 0;
}
