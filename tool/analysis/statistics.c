#include "analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

static int smallest_first(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

struct estimate estimate_typical(double *samples, uint32_t count)
{
    qsort(samples, count, sizeof *samples, smallest_first);
    uint32_t kept = estimate_kept_count(count);
    uint32_t first = (count - kept) / 2;
    uint32_t end = first + kept;
    /* Sums are of distances from one sample, so that equal samples give exactly no variance. */
    double origin = samples[first];
    double kept_sum = 0;
    double sum = 0;
    double squares = 0;
    for (uint32_t i = 0; i < count; i++) {
        double clamped = fmin(fmax(samples[i], origin), samples[end - 1]) - origin;
        kept_sum += i >= first && i < end ? clamped : 0;
        sum += clamped;
        squares += clamped * clamped;
    }
    double spread = fmax(0, squares - sum * sum / count);
    return (struct estimate){origin + kept_sum / kept, kept > 1 ? spread / kept / (kept - 1) : 0,
                             kept - 1};
}

struct estimate estimate_difference(struct estimate before, struct estimate after)
{
    struct estimate difference = {after.value - before.value, before.variance + after.variance, 0};
    if (before.freedom == 0 || after.freedom == 0)
        return difference;
    double weight = difference.variance > 0 ? before.variance / difference.variance : 0.5;
    double freedom =
        1 / (weight * weight / before.freedom + (1 - weight) * (1 - weight) / after.freedom);
    difference.freedom = (uint32_t)(freedom + 1e-9);
    return difference;
}

/* The chance that |t| is below sqrt(freedom) * tan(angle), which is a finite series. */
static double chance_within(double angle, uint32_t freedom)
{
    double cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1;
    double sum = 0;
    for (uint32_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_limit(double risk, uint32_t freedom)
{
    enum { HALVINGS = 50 };
    double low = 0;
    double high = M_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, freedom) < 1 - risk ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}
