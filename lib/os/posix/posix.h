/* What the POSIX files and each POSIX system's own files ask of each other. */
#ifndef LAPSE_OS_POSIX_POSIX_H
#define LAPSE_OS_POSIX_POSIX_H

#include "os/os.h"

/* Readable and writable, over whatever is at `at` unless that is NULL. Failure is NULL. */
INTERNAL void *posix_map(void *at, size_t size, int flags, int descriptor);
/* Creates a file for its owner only. Returns its descriptor, or -1. */
INTERNAL int posix_create_file(const char *path);
/* Sizes and maps a new file, as os_create_shared describes. Returns 0 or an errno value. */
INTERNAL int posix_map_shared(struct os_shared *shared, int descriptor, size_t size, size_t usable);

/* How far this process's monotonic clock is ahead of the machine's. */
INTERNAL uint64_t posix_clock_shift_ns;

/* The system supplies this. The kernel itself writes the bytes, so a bad page is EFAULT. */
INTERNAL bool posix_fill_random(void *bytes, size_t size);

#endif
