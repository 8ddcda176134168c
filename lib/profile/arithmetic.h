/* The little that is needed of libm, which a host need not link. */
#ifndef LAPSE_PROFILE_ARITHMETIC_H
#define LAPSE_PROFILE_ARITHMETIC_H

#include "os/compiler.h"

#include <string.h>

static inline int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static inline uint64_t saturating_sum(uint64_t left, uint64_t right)
{
    return left + smaller_of(right, UINT64_MAX - left);
}

/* Returns 0 for a negative value, which rounding can make of a variance. */
static inline double square_root(double value)
{
    if (!(value > 0))
        return 0;
    /* Halving the exponent is within 7%, and each of Newton's steps doubles the digits. */
    uint64_t bits;
    double root;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits >> 1) + (UINT64_C(1023) << 51);
    memcpy(&root, &bits, sizeof root);
    for (int step = 0; step < 4; step++)
        root = (root + value / root) / 2;
    return root;
}

/* 0.1 to a power of 0 or more. */
static inline double tenth_to_the(double power)
{
    const double ln_10 = 2.302585092994046;
    double exponent = -power * ln_10;
    double result = 1;
    int halvings = 0;
    if (!(power < 300))
        return 0;
    for (; exponent < -0.5; halvings++)
        exponent /= 2;
    for (int term = 16; term > 0; term--)
        result = 1 + result * exponent / term;
    while (halvings-- > 0)
        result *= result;
    return result;
}

#endif
