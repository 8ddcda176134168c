/* Passes values in every kind of register, and prints what arrives. VECTOR_BYTES is 16, 32 or 64.
 */
#include <complex.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif
#ifdef __clang__
#define HOOKED __attribute__((noinline))
#else
#define HOOKED __attribute__((noipa))
#endif

typedef double vector __attribute__((vector_size(VECTOR_BYTES)));
enum { LANES = sizeof(vector) / sizeof(double) };

struct pair {
    long first, second;
};

HOOKED vector weigh(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

HOOKED vector jump_with_vectors(vector a, vector b)
{
    return weigh(a, b, a + b, a - b, a * b, a * a, b * b, b - a);
}

HOOKED struct pair mix(long a, long b, long c, long d, long e, long f)
{
    return (struct pair){a + 2 * b + 3 * c, 4 * d + 5 * e + 6 * f};
}

static struct pair (*volatile mixers[])(long, long, long, long, long, long) = {mix, mix};

HOOKED struct pair jump_by_pointer(long a)
{
    return mixers[a & 1](a, a + 1, a + 2, a + 3, a + 4, a + 5);
}

HOOKED double add_up(int count, ...)
{
    va_list numbers;
    double sum = 0;
    va_start(numbers, count);
    while (count-- > 0)
        sum = sum * 2 + va_arg(numbers, double);
    va_end(numbers);
    return sum;
}

HOOKED long double complex square(long double complex number)
{
    return number * number;
}

HOOKED int swap_errno(int value)
{
    int before = errno;
    errno = value;
    return before;
}

int main(void)
{
    for (int round = 1; round <= 50; round++) {
        vector a = {0};
        for (int lane = 0; lane < LANES; lane++)
            a[lane] = round + lane / 8.0;
        vector result = jump_with_vectors(a, a + 1);
        for (int lane = 0; lane < LANES; lane++)
            printf("%.17g ", result[lane]);
        struct pair pair = jump_by_pointer(round);
        long double complex squared = square(round / 3.0L + I);
        errno = round;
        int before = swap_errno(round + 100);
        int after = errno;
        printf("%ld %ld %.17g %.21Lg %.21Lg %d %d\n", pair.first, pair.second,
               add_up(9, 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, round / 7.0), creall(squared),
               cimagl(squared), before, after);
    }
    return 0;
}
