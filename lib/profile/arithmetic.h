/* The little that is needed of libm, which a host need not link. */
#ifndef LAPSE_PROFILE_ARITHMETIC_H
#define LAPSE_PROFILE_ARITHMETIC_H

#include "os/compiler.h"

#include <string.h>

static inline int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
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

#endif
