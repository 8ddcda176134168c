#include "count/memory/own_ids.h"

#include "agent/system.h"

#include <fcntl.h>
#include <string.h>

/* No other process reads /proc after its start, since a seccomp filter may forbid that by then. */
static bool is_in_namespace;

static uint32_t number_at(const char *text)
{
    uint32_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (uint32_t)(*text - '0');
    return number;
}

static struct own_ids ids_from_kernel(void)
{
    return (struct own_ids){(uint32_t)SYSTEM_CALL(SYS_getpid), (uint32_t)SYSTEM_CALL(SYS_gettid)};
}

/* The link reads PID/task/TID. */
static struct own_ids ids_from_proc(void)
{
    char link[32] = "";
    if (SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, "/proc/thread-self", link, sizeof link - 1) <= 0)
        return ids_from_kernel();
    return (struct own_ids){number_at(link),
                            number_at(link + strcspn(link, "/") + strlen("/task/"))};
}

void own_ids_start(void)
{
    is_in_namespace = ids_from_proc().pid != ids_from_kernel().pid;
}

struct own_ids own_ids_find(void)
{
    struct own_ids ids = ids_from_kernel();
    /* A fork has made it the first of a new namespace. */
    if (ids.pid == 1)
        store_relaxed(&is_in_namespace, true);
    return load_relaxed(&is_in_namespace) ? ids_from_proc() : ids;
}
