/* Stands in front of glibc's clone, as nothing else tells of a child that shares a thread's data.
 */
#include "record/events/event.h"
#include "record/process/clones.h"

#if defined(__linux__) && defined(__GLIBC__)
#include <sched.h>
#include <stdarg.h>

/* NOLINTNEXTLINE(*-reserved-identifier, cert-dcl*): glibc's other name for it */
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* Protected, so that a plugin's calls come here although libc was loaded first. */
__attribute__((weak, visibility("protected"))) int clone(int (*run)(void *), void *stack, int flags,
                                                         void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    void *parent_tid = va_arg(rest, void *);
    void *tls = va_arg(rest, void *);
    void *child_tid = va_arg(rest, void *);
    va_end(rest);

    bool shares_recorder = (flags & (CLONE_VM | CLONE_SETTLS)) == CLONE_VM;
    if (shares_recorder)
        event_recorder();
    uint32_t *running = NULL;
    if (shares_recorder && this_recorder->anchor)
        running = clones_add(this_recorder, !(flags & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID)));
    /* The kernel clears the word when the child exits, is killed or calls exec. */
    int child = __clone(run, stack, flags | (running ? CLONE_CHILD_CLEARTID : 0), argument,
                        parent_tid, tls, running ? running : child_tid);
    if (child < 0 && running)
        store_relaxed(running, 0);
    return child;
}
#endif
