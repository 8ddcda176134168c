/* Figures for people: three significant digits, a unit that fits, and the same in every locale. */
#ifndef LAPSE_VIEW_QUANTITY_H
#define LAPSE_VIEW_QUANTITY_H

#include "os/compiler.h"

struct quantity {
    char text[32];
};

INTERNAL struct quantity quantity_time(double ns);
INTERNAL struct quantity quantity_count(uint64_t count);
INTERNAL struct quantity quantity_share(double part, double whole);
INTERNAL struct quantity quantity_frequency(double per_second);
/* A KB is 1024 bytes. */
INTERNAL struct quantity quantity_bytes(double bytes);
INTERNAL struct quantity quantity_bandwidth(double bytes_per_second);

#endif
