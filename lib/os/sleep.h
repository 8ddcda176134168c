/* How finely a system can sleep. */
#ifndef LAPSE_OS_SLEEP_H
#define LAPSE_OS_SLEEP_H

#include "os/compiler.h"

/* os_sleep_ns lasts about this long at least, even on an idle machine. */
#ifdef _WIN32
#define OS_SHORTEST_SLEEP_NS UINT64_C(500000)
#else
#define OS_SHORTEST_SLEEP_NS UINT64_C(0)
#endif

#endif
