#include "run/watch.h"

#include "clock/clock.h"
#include "source/mapped.h"
#include "source/members.h"
#include "source/namespace.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Linux 6.15 tells anyone who holds a pidfd how the process ended. Older headers lack the names. */
struct process_info {
    uint64_t mask;
    uint8_t identity[52];
    int32_t wait_status;
};
#define PROCESS_INFO_EXIT UINT64_C(8)
#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)

void watch_start(struct watch *watch, const struct run_folder *folder, struct ticker *ticker)
{
    *watch = (struct watch){
        .folder = folder, .ticker = ticker, .events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    /* A mapped file is closed only when its process exits, is killed or calls exec. */
    inotify_add_watch(watch->events, folder->path, IN_MOVED_TO | IN_CLOSE_WRITE);
}

void watch_raise_limit(struct watch *watch)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_NOFILE, &limit);
    watch->descriptor_limit = limit.rlim_cur;
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        watch->descriptor_limit = limit.rlim_cur;
}

static int open_profile(const struct watch *watch, const char *name, int access,
                        struct region_header *header)
{
    int descriptor =
        openat(watch->folder->descriptor, name, access | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0 ||
        (pread(descriptor, header, sizeof *header, 0) == sizeof *header && header->live != 0))
        return descriptor;
    close(descriptor);
    return -1;
}

/* Opening profiles matters more than knowing statuses, so some descriptors stay free for that. */
static int open_process(const struct watch *watch, uint32_t pid)
{
    enum { DESCRIPTORS_KEPT_FREE = 16 };
    int process = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process < 0 || (uint64_t)process + DESCRIPTORS_KEPT_FREE < watch->descriptor_limit)
        return process;
    close(process);
    return -1;
}

static struct watched_profile *find_profile(struct watch *watch, const char *name)
{
    struct region_header header;
    uint32_t *index = source_is_profile_name(name)
                          ? index_map_slot(&watch->by_name, hash_bytes(0, name, strlen(name)))
                          : NULL;
    if (!index || *index != NO_INDEX)
        return index ? &watch->profiles.at[*index] : NULL;
    int descriptor = open_profile(watch, name, O_RDONLY, &header);
    if (descriptor < 0)
        return NULL;
    close(descriptor);
    struct watched_profile profile = {.name = strdup(name),
                                      .start_wall_ns = header.facts.start_wall_ns,
                                      .pid = namespace_find_writer(&header),
                                      .clock = header.facts.clock};
    if (!profile.name || !ARRAY_APPEND(watch->profiles, profile)) {
        free(profile.name);
        return NULL;
    }
    if (profile.clock == CLOCK_KIND_TICK)
        ticker_start(watch->ticker);
    *index = watch->profiles.count - 1;
    watch->profiles.at[*index].process = open_process(watch, profile.pid);
    return &watch->profiles.at[*index];
}

static void collect_status(struct watched_profile *profile)
{
    struct process_info info = {.mask = PROCESS_INFO_EXIT};
    if (profile->process < 0)
        return;
    bool can_tell = ioctl(profile->process, GET_PROCESS_INFO, &info) == 0;
    profile->has_status = can_tell && (info.mask & PROCESS_INFO_EXIT);
    profile->wait_status = info.wait_status;
    if (profile->has_status || !can_tell) {
        close(profile->process);
        profile->process = -1;
    }
}

static void note_closing(struct watched_profile *profile)
{
    if (!clock_moment_from_outside(profile->clock, &profile->closed))
        profile->closed.os_ns = 0;
}

void watch_handle_events(struct watch *watch)
{
    alignas(struct inotify_event) char buffer[4096];
    for (ssize_t length; (length = read(watch->events, buffer, sizeof buffer)) > 0;) {
        for (const char *at = buffer; at < buffer + length;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            struct watched_profile *profile = event->len ? find_profile(watch, event->name) : NULL;
            if (profile && (event->mask & IN_CLOSE_WRITE) && !profile->has_ended)
                note_closing(profile);
            at += sizeof *event + event->len;
        }
    }
}

static void find_all_profiles(struct watch *watch)
{
    DIR *listing = opendir(watch->folder->path);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        find_profile(watch, item->d_name);
    if (listing)
        closedir(listing);
}

#define WRITE_FIELD(descriptor, header, field)                                                     \
    (pwrite(descriptor, &(header).field, sizeof(header).field,                                     \
            offsetof(struct region_header, field)) > 0)

/* A region tells of its ticker, so that it can be judged when read alone. */
static void note_ticker_health(const struct watch *watch, struct watched_profile *profile)
{
    struct region_header header;
    if (profile->clock != CLOCK_KIND_TICK || profile->has_ended || !watch->ticker->is_running)
        return;
    int descriptor = open_profile(watch, profile->name, O_RDWR, &header);
    if (descriptor < 0)
        return;
    header.ticker = ticker_health(watch->ticker);
    profile->has_ended =
        !WRITE_FIELD(descriptor, header, ticker) || !os_shared_is_in_use(descriptor);
    close(descriptor);
}

void watch_catch_up(struct watch *watch)
{
    if (watch->events < 0)
        find_all_profiles(watch);
    watch_handle_events(watch);
    for (uint32_t i = 0; i < watch->profiles.count; i++) {
        collect_status(&watch->profiles.at[i]);
        note_ticker_health(watch, &watch->profiles.at[i]);
    }
}

int watch_open_ended(struct watch *watch, uint32_t profile)
{
    struct region_header header;
    /* The writer's own closing is the last that counts. */
    watch_handle_events(watch);
    watch->profiles.at[profile].has_ended = true;
    return open_profile(watch, watch->profiles.at[profile].name, O_RDWR, &header);
}

static void note_end(const struct watch *watch, const struct watched_profile *profile,
                     bool was_replaced)
{
    struct region_header header;
    int descriptor = open_profile(watch, profile->name, O_RDWR, &header);
    if (descriptor < 0)
        return;
    bool was_killed = !was_replaced && profile->has_status && WIFSIGNALED(profile->wait_status);
    bool has_ended = was_replaced || profile->has_status;
    if (header.end.os_ns == 0 && (has_ended || !os_shared_is_in_use(descriptor)))
        header.end = profile->closed;
    if (has_ended) {
        header.state = was_killed ? PROCESS_KILLED : PROCESS_EXITED;
        header.end_signal = was_killed ? (uint32_t)WTERMSIG(profile->wait_status) : 0;
    }
    header.has_exit_code = has_ended && !was_killed && !was_replaced;
    header.exit_code = header.has_exit_code ? (uint32_t)WEXITSTATUS(profile->wait_status) : 0;
    if (header.has_exit_code && WRITE_FIELD(descriptor, header, exit_code))
        (void)WRITE_FIELD(descriptor, header, has_exit_code);
    /* A process that still runs may be noting its own end at this moment. */
    if ((has_ended || header.end.os_ns != 0) && WRITE_FIELD(descriptor, header, end) &&
        WRITE_FIELD(descriptor, header, end_signal))
        (void)WRITE_FIELD(descriptor, header, state);
    close(descriptor);
}

void watch_note_ends(struct watch *watch, const struct child *child)
{
    struct index_map newest_by_pid = {NULL, 0, 0};
    find_all_profiles(watch);
    watch_catch_up(watch);
    struct watched_profile *profiles = watch->profiles.at;
    for (uint32_t i = 0; i < watch->profiles.count; i++) {
        uint32_t *newest = index_map_slot(&newest_by_pid, profiles[i].pid);
        if (newest &&
            (*newest == NO_INDEX || profiles[*newest].start_wall_ns < profiles[i].start_wall_ns))
            *newest = i;
    }
    for (uint32_t i = 0; i < watch->profiles.count; i++) {
        if (profiles[i].pid == (uint32_t)child->pid) {
            profiles[i].has_status = true;
            profiles[i].wait_status = child->wait_status;
        }
        /* A later profile with the same pid means that this one's program called exec. */
        bool was_replaced =
            profiles[i].pid != 0 && index_map_get(&newest_by_pid, profiles[i].pid) != i;
        if (profiles[i].pid == (uint32_t)child->pid && profiles[i].closed.os_ns == 0 &&
            !was_replaced)
            note_closing(&profiles[i]);
        note_end(watch, &profiles[i], was_replaced);
    }
    index_map_free(&newest_by_pid);
}

void watch_stop(struct watch *watch)
{
    for (uint32_t i = 0; i < watch->profiles.count; i++) {
        free(watch->profiles.at[i].name);
        if (watch->profiles.at[i].process >= 0)
            close(watch->profiles.at[i].process);
    }
    free(watch->profiles.at);
    index_map_free(&watch->by_name);
    if (watch->events >= 0)
        close(watch->events);
}
