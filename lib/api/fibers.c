/* The public functions for fibers. */
#include "record/fibers.h"
#include "lapse.h"

#include <errno.h>

lapse_fiber *lapse_fiber_create(const char *name)
{
    int host_errno = errno;
    lapse_fiber *fiber = fibers_create(name);
    errno = host_errno;
    return fiber;
}

NEVER_INLINE lapse_fiber *lapse_fiber_switch(lapse_fiber *to)
{
    int host_errno = errno;
    lapse_fiber *from = fibers_switch(to, CALLER_STACK());
    errno = host_errno;
    return from;
}

void lapse_fiber_destroy(lapse_fiber *fiber)
{
    int host_errno = errno;
    fibers_destroy(fiber);
    errno = host_errno;
}
