#include "landscape.h"

#include <lapse.h>
#include <math.h>

enum { HILLS = 5 };

/* How far down the picture a hill's top is. It is a sum of waves. */
static double ridge_at(double x, int hill)
{
    return 0.85 - 0.11 * hill + 0.05 * sin(x * (5 + hill) + hill * 2) +
           0.01 * sin(x * (41 + 7 * hill));
}

/* Each hill is paler than the one before it. The tutorial makes this faster. */
void paint_landscape(unsigned char *pixels, int width, int height)
{
    static const double near[] = {20, 70, 40};
    static const double far[] = {170, 200, 235};
    LAPSE_FUNCTION();
    unsigned grain = 1;
    for (int y = 0; y < height; y++) {
        double level = (double)y / height;
        for (int x = 0; x < width; x++) {
            int hill = 0;
            while (hill < HILLS && level <= ridge_at((double)x / width, hill))
                hill++;
            double haze = (double)hill / HILLS;
            grain = grain * 1664525u + 1013904223u;
            for (int channel = 0; channel < 3; channel++)
                *pixels++ = (unsigned char)(near[channel] + (far[channel] - near[channel]) * haze +
                                            (grain >> 28));
        }
    }
}
