#include "source/shrink_guard.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>

/* A traced run has one for each process that is running. */
enum { MOST_MAPPINGS = 4096 };

static volatile struct guarded_mapping {
    void *bytes;
    size_t size;
    int protection;
    bool has_tripped;
} mappings[MOST_MAPPINGS];

static struct sigaction unguarded;

/* The access is tried again on return, so the reader frees its memory and ends in the usual way. */
static void on_vanished_page(int signal, siginfo_t *fault, void *context)
{
    (void)context;
    for (size_t i = 0; i < MOST_MAPPINGS && fault->si_code > 0; i++) {
        volatile struct guarded_mapping *mapping = &mappings[i];
        if (!mapping->bytes ||
            (uintptr_t)fault->si_addr - (uintptr_t)mapping->bytes >= mapping->size)
            continue;
        mapping->has_tripped = true;
        if (mmap(mapping->bytes, mapping->size, mapping->protection,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
            return;
    }
    sigaction(signal, &unguarded, NULL);
    raise(signal);
}

static volatile struct guarded_mapping *find_mapping(const void *bytes)
{
    for (size_t i = 0; i < MOST_MAPPINGS; i++)
        if (mappings[i].bytes == bytes)
            return &mappings[i];
    return NULL;
}

static void catch_vanished_pages(void)
{
    struct sigaction guard = {.sa_sigaction = on_vanished_page, .sa_flags = SA_SIGINFO};
    struct sigaction previous;
    if (sigaction(SIGBUS, &guard, &previous) == 0 && previous.sa_sigaction != on_vanished_page)
        unguarded = previous;
}

void *shrink_guard_map(int descriptor, size_t size, int protection)
{
    volatile struct guarded_mapping *unused = find_mapping(NULL);
    if (!unused) {
        errno = EMFILE;
        return NULL;
    }
    void *bytes = mmap(NULL, size, protection, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    *unused = (struct guarded_mapping){bytes, size, protection, false};
    catch_vanished_pages();
    return bytes;
}

bool shrink_guard_has_tripped(const void *bytes)
{
    return find_mapping(bytes)->has_tripped;
}

void shrink_guard_unmap(const void *bytes)
{
    volatile struct guarded_mapping *mapping = find_mapping(bytes);
    munmap(mapping->bytes, mapping->size);
    mapping->bytes = NULL;
}
