#include "sample/sources/agent_source.h"

#include "agent/channel.h"
#include "agent/preload.h"
#include "cli/own_files.h"
#include "os/os.h"
#include "sample/sources/agent_records.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define ALLOW_EVENTS "Allow perf_event_open as `lapse doctor` says, or use `--engine callgrind`."

/* An older kernel raises a timer's signal inside a system call too, which then fails. */
static bool raises_signals_safely(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "5.10") >= 0;
}

static bool make_channel(struct agent_source *source, uint64_t period_ns)
{
    /* That is room for a quarter of a second, at the usual 250 ticks. */
    enum { SLOTS_FOR_EACH_CPU = 64 };
    uint32_t sample_slots = (uint32_t)smaller_of(
        SLOTS_FOR_EACH_CPU * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN), MOST_SAMPLE_SLOTS);
    source->slots = NEWS_SLOTS + sample_slots;
    size_t size = channel_slot_offset(source->slots);
    struct stat file;
    void *memory = MAP_FAILED;
    source->memory = memfd_create("lapse-agent", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (source->memory < 0)
        return false;
    if (ftruncate(source->memory, (off_t)size) == 0 && fstat(source->memory, &file) == 0 &&
        fcntl(source->memory, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, source->memory, 0);
    if (memory == MAP_FAILED) {
        close(source->memory);
        return false;
    }
    source->channel = memory;
    source->channel->magic = CHANNEL_MAGIC;
    source->channel->period_ns = period_ns;
    source->channel->sample_slots = sample_slots;
    snprintf(source->address, sizeof source->address, "%ju/proc/%d/fd/%d", (uintmax_t)file.st_ino,
             getpid(), source->memory);
    return true;
}

bool agent_source_open(struct agent_source *source, uint64_t period_ns, struct error *error)
{
    *source = (struct agent_source){.agent_file = -1};
    if (!HAS_AGENT || !raises_signals_safely()) {
        fail(error, "perf_event_open is denied, and sampling without it needs x86-64, glibc and "
                    "Linux 5.10.");
        return advise(error, ALLOW_EVENTS);
    }
    if (!own_file_find(OWN_LIBRARY, AGENT_FILE, "sampling without perf_event_open",
                       source->agent_path, error))
        return false;
    if (!make_channel(source, period_ns)) {
        fail(error, "cannot share memory with the program: %s.", strerror(errno));
        return advise(error, ALLOW_EVENTS);
    }
    source->agent_file = own_file_fit_for_preload(source->agent_path);
    return true;
}

bool agent_source_prepare(struct agent_source *source, const char *program, struct error *error)
{
    const struct preload preload = {source->agent_path, source->address};
    /* It is set if this lapse runs under another. */
    unsetenv(CHANNEL_VARIABLE);
    char **room = calloc(preload_room(&preload, environ), sizeof *room);
    if (!room)
        return fail_for_memory(error);
    source->channel->spares_linked = source->spares_linked;
    enum reach reach = preload_reach(program, true);
    source->unreachable = reach == REACH_YES ? NULL : program;
    source->own_environment = environ;
    environ = (reach == REACH_FOREIGN ? preload_remove : preload_add)(&preload, environ, room);
    return true;
}

static void restore_environment(struct agent_source *source)
{
    if (source->own_environment) {
        free(environ);
        environ = source->own_environment;
        source->own_environment = NULL;
    }
}

void agent_source_follow(struct agent_source *source, struct tracker *tracker, uint32_t pid)
{
    restore_environment(source);
    tracker_warn(tracker, WARNING_SAMPLED_BY_SIGNAL, NULL, 1);
    if (source->unreachable)
        agent_records_tell_unreachable(tracker, pid, source->unreachable, os_now_ns());
}

static const struct record *record_at(const struct agent_source *source, uint32_t slot)
{
    return (const void *)((const char *)source->channel + channel_slot_offset(slot));
}

static bool is_gone(uint32_t tid)
{
    return kill((pid_t)tid, 0) != 0 && errno == ESRCH;
}

/* Whatever came before a record with a lower number than `end` is ready too. */
static void find_ready_slots(struct agent_source *source, uint64_t end)
{
    source->ready.count = 0;
    for (uint32_t slot = 0; slot < source->slots; slot++) {
        uint32_t *place = &source->channel->states[slot];
        uint32_t state = load_acquire(place);
        if (state == SLOT_READY) {
            struct ready_slot ready = {record_at(source, slot)->serial, slot};
            if (ready.serial < end && !ARRAY_APPEND(source->ready, ready))
                return;
        } else if (state != SLOT_FREE && is_gone(state)) {
            compare_and_swap(place, &state, SLOT_FREE);
        }
    }
}

static int compare_serials(const void *left, const void *right)
{
    const struct ready_slot *a = left;
    const struct ready_slot *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* A thread that is killed, or whose process ends, says nothing. */
static void end_threads_that_are_gone(struct tracker *tracker)
{
    uint64_t now_ns = os_now_ns();
    for (uint32_t i = 0; i < tracker->tasks.threads.count; i++) {
        const struct tracked_thread *thread = &tracker->tasks.threads.at[i];
        if (thread->tid != 0 && thread->ended_ns == 0 && is_gone(thread->tid))
            tracker_end(tracker, thread->tid, now_ns);
    }
}

void agent_source_drain(struct agent_source *source, struct tracker *tracker)
{
    struct channel *channel = source->channel;
    find_ready_slots(source, load_acquire(&channel->next_serial));
    if (source->ready.count > 0)
        qsort(source->ready.at, source->ready.count, sizeof *source->ready.at, compare_serials);
    for (uint32_t i = 0; i < source->ready.count; i++) {
        uint32_t slot = source->ready.at[i].slot;
        agent_record_deliver(record_at(source, slot), slot >= NEWS_SLOTS, tracker);
        store_release(&channel->states[slot], SLOT_FREE);
    }
    tracker->samples_lost = load_relaxed(&channel->records_lost);
    end_threads_that_are_gone(tracker);
}

void agent_source_close(struct agent_source *source)
{
    if (!source->channel)
        return;
    restore_environment(source);
    store_relaxed(&source->channel->is_closed, true);
    munmap(source->channel, channel_slot_offset(source->slots));
    close(source->memory);
    if (source->agent_file >= 0)
        close(source->agent_file);
    free(source->ready.at);
    *source = (struct agent_source){0};
}
