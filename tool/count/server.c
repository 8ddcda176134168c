#include "count/server.h"

#include "agent/channel.h"
#include "agent/preload.h"
#include "cli/own_files.h"
#include "cli/threads.h"
#include "count/environment.h"
#include "count/memory/log.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

bool count_server_is_possible(void)
{
    return HAS_COUNTER;
}

static void make_exchange(struct count_server *server)
{
    /* Nearly all of it stays a hole, which costs nothing. */
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    uint64_t size = smaller_of(UINT64_C(1) << 45, limit.rlim_cur);
    struct stat file;
    void *memory = MAP_FAILED;
    server->file = memfd_create("lapse-counts", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (size >= sizeof *server->exchange && ftruncate(server->file, (off_t)size) == 0 &&
        fstat(server->file, &file) == 0 && fcntl(server->file, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        memory = mmap(NULL, sizeof *server->exchange, PROT_READ | PROT_WRITE, MAP_SHARED,
                      server->file, 0);
    if (memory == MAP_FAILED) {
        close(server->file);
        return;
    }
    server->exchange = memory;
    server->exchange->magic = EXCHANGE_MAGIC;
    server->exchange->size = size;
    server->exchange->end_of_blocks = FIRST_BLOCK;
    server->exchange->pulse = 1;
    snprintf(server->address, sizeof server->address, "%ju/proc/%d/fd/%d", (uintmax_t)file.st_ino,
             getpid(), server->file);
}

bool count_server_open(struct count_server *server, bool wraps_allocator, struct error *error)
{
    *server = (struct count_server){.counter_file = -1, .plans_lock = PTHREAD_MUTEX_INITIALIZER};
    if (!own_file_find(OWN_LIBRARY, wraps_allocator ? MEMORY_FILE : COUNTER_FILE,
                       wraps_allocator ? "--memory" : "counting calls", server->counter_path,
                       error))
        return false;
    elf_version(EV_CURRENT);
    make_exchange(server);
    if (server->exchange)
        server->counter_file = own_file_fit_for_preload(server->counter_path);
    return true;
}

void count_server_prepare(struct count_server *server, const char *program)
{
    const struct preload counter = {server->counter_path, server->address};
    char **room = server->exchange && preload_reach(program, true) == REACH_YES
                      ? calloc(preload_room(&counter, environ), sizeof *room)
                      : NULL;
    if (room) {
        server->own_environment = environ;
        environ = environment_add_counter(&counter, environ, room);
    }
}

static void restore_environment(struct count_server *server)
{
    if (server->own_environment) {
        free(environ);
        environ = server->own_environment;
        server->own_environment = NULL;
    }
}

static void wait_while(uint32_t *word, uint32_t value, const struct timespec *longest)
{
    syscall(SYS_futex, word, FUTEX_WAIT, value, longest);
}

static void wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

static uint32_t add_plan(struct count_server *server, const struct plan *plan, int binary,
                         const char *path)
{
    struct served_plan *served = calloc(1, sizeof *served + strlen(path) + 1);
    struct plan *copy = malloc(plan->parts[PLAN_STUBS].offset);
    if (served && copy) {
        Elf *elf = elf_begin(binary, ELF_C_READ, NULL);
        const void *id = NULL;
        ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
        served->build_id = build_id_of_bytes(id, size);
        elf_end(elf);
        memcpy(served->path, path, strlen(path) + 1);
        served->plan = memcpy(copy, plan, plan->parts[PLAN_STUBS].offset);
    }
    pthread_mutex_lock(&server->plans_lock);
    bool is_added = served && copy && ARRAY_APPEND(server->plans, served);
    pthread_mutex_unlock(&server->plans_lock);
    if (is_added)
        return server->plans.count - 1;
    free(copy);
    free(served);
    return NO_INDEX;
}

/* Makes it the first of the open plans, if it can be had. `*number` is NO_INDEX for a new one. */
static bool open_plan(struct count_server *server, uint32_t *number, const char *link,
                      const char *path)
{
    struct open_plan *plans = server->open_plans;
    size_t at = 0;
    while (at + 1 < MOST_OPEN_PLANS && plans[at].file.plan && plans[at].number != *number)
        at++;
    struct open_plan found = plans[at];
    if (!found.file.plan || found.number != *number) {
        int binary = open(link, O_RDONLY | O_CLOEXEC);
        found.file = cache_get_plan(binary, &server->decoder);
        if (found.file.plan && *number == NO_INDEX)
            *number = add_plan(server, found.file.plan, binary, path);
        close(binary);
        found.number = *number;
        bool is_had = found.file.plan && *number != NO_INDEX;
        plan_file_close(is_had ? plans[at].file : found.file);
        if (!is_had)
            return false;
    }
    memmove(&plans[1], &plans[0], at * sizeof *plans);
    plans[0] = found;
    return true;
}

/* Through the process's own descriptor, so that it is the same file whatever its mounts are. */
static uint32_t find_plan(struct count_server *server, const struct message *message)
{
    char link[64];
    char path[PATH_MAX] = "";
    struct stat file;
    snprintf(link, sizeof link, "/proc/%u/fd/%d", message->pid, message->descriptor);
    if (stat(link, &file) != 0 || !S_ISREG(file.st_mode) ||
        readlink(link, path, sizeof path - 1) <= 0 || strcmp(basename(path), AGENT_FILE) == 0)
        return NO_INDEX;
    const int64_t stamp[] = {(int64_t)file.st_dev, (int64_t)file.st_ino, file.st_size,
                             file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
    uint32_t *number =
        index_map_slot(&server->plans_by_file, hash_bytes(hash_bytes(0, path, strlen(path)),
                                                          (const char *)stamp, sizeof stamp));
    return number && open_plan(server, number, link, path) ? *number : NO_INDEX;
}

/* A library that is loaded again, or in another fork, gets the counters that it had. */
static uint32_t find_first_counter(struct count_server *server, uint32_t family, uint32_t number)
{
    uint32_t *first = index_map_slot(&server->first_counters, (uint64_t)family << 32 | number);
    uint32_t *used = index_map_slot(&server->counters_by_family, family);
    if (first && used && *first == NO_INDEX) {
        *first = *used == NO_INDEX ? 0 : *used;
        *used = *first + server->plans.at[number]->plan->parts[PLAN_COUNTERS].count;
    }
    return first ? *first : NO_INDEX;
}

static void answer(struct count_server *server, size_t slot, uint32_t asked)
{
    struct message *message = &server->exchange->slots[slot];
    uint32_t *state = &server->exchange->states[slot];
    uint32_t number = find_plan(server, message);
    /* The process may have given up meanwhile. */
    if (load_acquire(state) != asked)
        return;
    uint32_t first =
        number == NO_INDEX ? NO_INDEX : find_first_counter(server, message->family, number);
    message->answer.descriptor = first == NO_INDEX ? -1 : server->open_plans[0].file.descriptor;
    message->answer.checksum = first == NO_INDEX ? 0 : server->plans.at[number]->plan->checksum;
    message->answer.plan = number;
    message->answer.first_counter = first;
    compare_and_swap(state, &asked, asked - PHASE_ASKED + PHASE_ANSWERED);
    wake(state);
}

static void *answer_questions(void *argument)
{
    struct count_server *server = argument;
    struct exchange *exchange = server->exchange;
    for (uint32_t bell;
         bell = load_acquire(&exchange->bell), !load_acquire(&exchange->is_closed);) {
        for (size_t slot = 0; slot < MESSAGE_SLOTS; slot++) {
            uint32_t state = load_acquire(&exchange->states[slot]);
            if (state % PHASES == PHASE_ASKED)
                answer(server, slot, state);
        }
        wait_while(&exchange->bell, bell, NULL);
    }
    return NULL;
}

/* A large plan takes longer than a program would wait for a command that is stopped. */
static void *keep_pulse(void *argument)
{
    static const struct timespec beat = {0, 200000000};
    struct exchange *exchange = ((struct count_server *)argument)->exchange;
    while (!load_acquire(&exchange->is_closed)) {
        fetch_and_add(&exchange->pulse, 1);
        wait_while(&exchange->is_closed, false, &beat);
    }
    return NULL;
}

void count_server_start(struct count_server *server)
{
    restore_environment(server);
    if (server->exchange &&
        thread_start_without_signals(&server->threads[0], answer_questions, server) == 0)
        server->thread_count =
            1 + (thread_start_without_signals(&server->threads[1], keep_pulse, server) == 0);
}

const struct served_plan *count_server_plan(struct count_server *server, uint32_t number)
{
    pthread_mutex_lock(&server->plans_lock);
    const struct served_plan *served =
        number < server->plans.count ? server->plans.at[number] : NULL;
    pthread_mutex_unlock(&server->plans_lock);
    return served;
}

void count_server_close(struct count_server *server)
{
    if (!server->exchange)
        return;
    restore_environment(server);
    store_release(&server->exchange->is_closed, true);
    fetch_and_add(&server->exchange->bell, 1);
    wake(&server->exchange->bell);
    wake(&server->exchange->is_closed);
    for (uint32_t i = 0; i < server->thread_count; i++)
        pthread_join(server->threads[i], NULL);
    for (uint32_t i = 0; i < server->plans.count; i++) {
        free(server->plans.at[i]->plan);
        free(server->plans.at[i]);
    }
    for (size_t i = 0; i < MOST_OPEN_PLANS; i++)
        plan_file_close(server->open_plans[i].file);
    free(server->plans.at);
    decoder_free(&server->decoder);
    index_map_free(&server->plans_by_file);
    index_map_free(&server->first_counters);
    index_map_free(&server->counters_by_family);
    munmap(server->exchange, sizeof *server->exchange);
    close(server->file);
    if (server->counter_file >= 0)
        close(server->counter_file);
    *server = (struct count_server){0};
}
