/* clang's own calling conventions, which keep values where an ordinary call may destroy them. */
#include <stdio.h>

#ifdef __clang__
#define CONVENTION(name) __attribute__((noinline, name))
#else
#define CONVENTION(name)
#endif

static volatile long one = 1;

struct nine {
    long a, b, c, d, e, f, g, h, i;
};

CONVENTION(preserve_most) void keep_most(void)
{
    one = 1;
}

CONVENTION(regcall) struct nine spread(long n)
{
    return (struct nine){n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8};
}

int main(void)
{
    for (long round = 0; round < 100; round++) {
        long a = one + 1, b = one + 2, c = one + 3, d = one + 4, e = one + 5, f = one + 6;
        long g = one + 7, h = one + 8, i = one + 9, j = one + 10, k = one + 11, l = one + 12;
        /* Each must be in a register on both sides of the call. */
#define HOLD_ALL                                                                                   \
    __asm__ volatile(""                                                                            \
                     : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h),     \
                       "+r"(i), "+r"(j), "+r"(k), "+r"(l))
        HOLD_ALL;
        keep_most();
        HOLD_ALL;
        printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %ld\n", a, b, c, d, e, f, g, h, i, j, k,
               l);
        struct nine got = spread(round);
        printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld\n", got.a, got.b, got.c, got.d, got.e, got.f,
               got.g, got.h, got.i);
    }
    return 0;
}
