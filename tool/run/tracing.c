#include "run/tracing.h"

#include "record/settings/settings.h"
#include "run/drain.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct traced_process {
    struct drain drain;
    uint32_t watched; /* its place among the watch's profiles */
    bool has_ended;
};

/* A ring then lasts for 0.2 s at five million calls a second, which covers a busy machine's pauses.
 */
#define RING_SIZE "16M"

void tracing_turn_on_timeline(const char *size)
{
    const char *given = getenv("LAPSE_TIMELINE");
    bool is_on;
    if (!given || !given[0] || settings_parse_switch(given, &is_on))
        setenv("LAPSE_TIMELINE", size, true);
}

void tracing_turn_on_rings(const struct run_folder *folder)
{
    enum { WANTED_MB = 512 };
    const char *memory = getenv("LAPSE_MEMORY");
    struct statvfs disk;
    struct rlimit addresses;
    char text[32];
    tracing_turn_on_timeline(RING_SIZE);
    if ((memory && memory[0]) || statvfs(folder->path, &disk) != 0 ||
        getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY)
        return;
    /* Rings take up to half of it, and a container's /dev/shm is small. */
    uint64_t megabytes = smaller_of((uint64_t)disk.f_bavail * disk.f_frsize / 2 >> 20, WANTED_MB);
    snprintf(text, sizeof text, "%" PRIu64 "M", megabytes);
    if (megabytes << 20 > DEFAULT_MEMORY)
        setenv("LAPSE_MEMORY", text, true);
}

void tracing_prepare(struct tracing *tracing, struct trace_writer *writer, struct watch *watch)
{
    *tracing = (struct tracing){writer, watch, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (writer)
        tracing_turn_on_rings(watch->folder);
}

void tracing_begin(struct tracing *tracing)
{
    if (tracing->writer && !tracing->has_begun)
        trace_writer_start_over(tracing->writer);
    tracing->has_begun = true;
}

static void drain_all(struct tracing *tracing)
{
    pthread_mutex_lock(&tracing->lock);
    for (uint32_t i = 0; i < tracing->processes.count; i++)
        drain_rings(&tracing->processes.at[i].drain, tracing->processes.at[i].has_ended);
    pthread_mutex_unlock(&tracing->lock);
}

static void *keep_draining(void *argument)
{
    enum { PAUSE_NS = 2000000 };
    struct tracing *tracing = argument;
    while (load_relaxed(&tracing->is_draining)) {
        drain_all(tracing);
        os_sleep_ns(PAUSE_NS);
    }
    return NULL;
}

/* One that cannot be opened now, as for want of descriptors, is tried again. */
static bool add_process(struct tracing *tracing, uint32_t watched)
{
    char path[PATH_MAX + NAME_MAX + 1];
    struct traced_process process = {.drain.writer = tracing->writer, .watched = watched};
    snprintf(path, sizeof path, "%s/%s", tracing->watch->folder->path,
             tracing->watch->profiles.at[watched].name);
    if (!mapped_open(&process.drain.region, path, path, &(struct error){0}))
        return tracing->processes.count == 0;
    pthread_mutex_lock(&tracing->lock);
    bool is_added = ARRAY_APPEND(tracing->processes, process);
    pthread_mutex_unlock(&tracing->lock);
    if (!is_added)
        drain_free(&process.drain);
    return true;
}

static void add_new_processes(struct tracing *tracing)
{
    if (tracing->watch->profiles.count > 0)
        tracing_begin(tracing);
    while (tracing->profiles_seen < tracing->watch->profiles.count &&
           add_process(tracing, tracing->profiles_seen))
        tracing->profiles_seen++;
    if (tracing->processes.count > 0 && !tracing->is_draining) {
        tracing->is_draining = true;
        if (!os_start_thread(&tracing->thread, keep_draining, tracing))
            tracing->is_draining = false;
    }
}

/* The profile is read first, so that the streams have every call that it counts. */
static void save_process(struct tracing *tracing, struct traced_process *process)
{
    const struct mapped *region = &process->drain.region;
    const struct reading reading = mapped_observe(region);
    profile_read(&tracing->names, region->bytes, region->size, &reading);
    pthread_mutex_lock(&tracing->lock);
    process->has_ended = !reading.is_running;
    drain_rings(&process->drain, process->has_ended);
    trace_writer_save(tracing->writer, &tracing->names);
    pthread_mutex_unlock(&tracing->lock);
    profile_keep_processes(&tracing->names, 0);
}

static void remove_process(struct tracing *tracing, uint32_t index)
{
    pthread_mutex_lock(&tracing->lock);
    struct traced_process process = tracing->processes.at[index];
    tracing->processes.at[index] = tracing->processes.at[--tracing->processes.count];
    pthread_mutex_unlock(&tracing->lock);
    int descriptor = process.has_ended ? watch_open_ended(tracing->watch, process.watched) : -1;
    if (descriptor >= 0) {
        drain_release_rings(&process.drain, descriptor);
        close(descriptor);
    }
    drain_free(&process.drain);
}

static void save_processes(struct tracing *tracing)
{
    /* A large profile is saved less often, so that saving takes a tenth of a core at most. */
    enum { SHORTEST_PAUSE_NS = 150000000, PAUSE_OVER_WORK = 10 };
    uint64_t work_ns = os_thread_cpu_ns();
    for (uint32_t i = 0; i < tracing->processes.count; i++)
        save_process(tracing, &tracing->processes.at[i]);
    for (uint32_t i = tracing->processes.count; i-- > 0;)
        if (tracing->processes.at[i].has_ended)
            remove_process(tracing, i);
    work_ns = os_thread_cpu_ns() - work_ns;
    tracing->next_save_ns = os_now_ns() + larger_of(SHORTEST_PAUSE_NS, PAUSE_OVER_WORK * work_ns);
}

void tracing_catch_up(struct tracing *tracing)
{
    if (!tracing->writer)
        return;
    add_new_processes(tracing);
    if (tracing->processes.count > 0 && os_now_ns() >= tracing->next_save_ns)
        save_processes(tracing);
}

void tracing_note_ends(struct tracing *tracing)
{
    for (uint32_t seen = NO_INDEX; tracing->writer && seen != tracing->profiles_seen;) {
        seen = tracing->profiles_seen;
        add_new_processes(tracing);
        save_processes(tracing);
    }
}

void tracing_stop(struct tracing *tracing)
{
    if (tracing->is_draining) {
        store_relaxed(&tracing->is_draining, false);
        os_join_thread(tracing->thread);
    }
    drain_all(tracing);
    while (tracing->processes.count > 0)
        remove_process(tracing, 0);
    free(tracing->processes.at);
    profile_free(&tracing->names);
}
