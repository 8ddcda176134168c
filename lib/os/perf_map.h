/* The file in which perf looks up the names of a process's generated code. */
#ifndef LAPSE_OS_PERF_MAP_H
#define LAPSE_OS_PERF_MAP_H

#include "os/compiler.h"

#include <errno.h>

#ifdef __linux__
/* Returns 0 or an errno value. What is older than `start_wall_ns` is of an earlier process. */
INTERNAL int os_add_to_perf_map(const char *line, uint64_t start_wall_ns);
#else
#define os_add_to_perf_map(line, start_wall_ns) ((void)(line), (void)(start_wall_ns), ENOSYS)
#endif

#endif
