/* A library whose functions NAME tells from another's. With MANY, it has thousands. */
#include <string.h>

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)

static volatile long sink;

/* Each plugin has one, and calls its own through the loader. */
__attribute__((noinline)) long plugin_shared(long x)
{
    return sink + x;
}

static __attribute__((noinline)) long NAMED(NAME, _inner)(long x)
{
    return sink += x;
}

static __attribute__((constructor)) void NAMED(NAME, _start)(void)
{
    sink += NAMED(NAME, _inner)(sink);
}

long plugin_run(long x)
{
    long sum = NAMED(NAME, _inner)(x);
    sum += plugin_shared(x);
    return sum + plugin_shared(sum);
}

#ifdef MANY
__asm__(".rept 20000\n.p2align 4\n.cfi_startproc\nmov $1, %eax\nret\n.cfi_endproc\n.endr");
#endif
