#include "landscape.h"

#include <lapse.h>
#include <math.h>

/* Hills behind one another: each is a sum of waves, and paler than the one before it. */
static int hill_at(double x, double y, int hills)
{
    int hill = 0;
    for (; hill < hills; hill++) {
        double ridge = 0.85 - 0.11 * hill + 0.05 * sin(x * (5 + hill) + hill * 2) +
                       0.01 * sin(x * (41 + 7 * hill));
        if (y > ridge)
            break;
    }
    return hill;
}

void paint_landscape(unsigned char *pixels, int width, int height)
{
    enum { HILLS = 5 };
    static const double near[] = {20, 70, 40};
    static const double far[] = {170, 200, 235};
    LAPSE_FUNCTION();
    unsigned grain = 1;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            double haze = (double)hill_at((double)x / width, (double)y / height, HILLS) / HILLS;
            grain = grain * 1664525u + 1013904223u;
            for (int channel = 0; channel < 3; channel++)
                *pixels++ = (unsigned char)(near[channel] + (far[channel] - near[channel]) * haze +
                                            (grain >> 28));
        }
    }
}
