/* Figures for people: three significant digits, a unit that fits, and the same in every locale. */
#ifndef LAPSE_TEXT_QUANTITY_H
#define LAPSE_TEXT_QUANTITY_H

#include "os/compiler.h"

struct quantity {
    char text[48];
};

struct quantity_unit {
    const char *name;
    double size;
};

/* The steps in which costs of a unit are read, the smallest first. A plain count has none. */
struct quantity_scale {
    const struct quantity_unit *units;
    size_t count;
    bool names_unit; /* as "ms" and "KB" do, and "k" does not */
};

INTERNAL struct quantity_scale quantity_scale_of(const char *unit);
INTERNAL struct quantity quantity_time(double ns);
/* "1.23 ms" if `unit` is empty, "1.23 MB" of bytes, "1,234" of a count, or else "1.23 G". */
INTERNAL struct quantity quantity_cost(double cost, const char *unit);
/* The same with the unit's name, for a figure that stands outside a table. */
INTERNAL struct quantity quantity_with_unit(double cost, const char *unit);
/* "ns" if it is empty. */
INTERNAL const char *quantity_unit_name(const char *unit);
INTERNAL struct quantity quantity_count(uint64_t count);
/* A value of any size and sign, such as an average number of calls. */
INTERNAL struct quantity quantity_number(double value);
/* The same with up to seven digits, as a float has, since a counter may change only in its last. */
INTERNAL struct quantity quantity_of_counter(double value);
INTERNAL struct quantity quantity_share(double part, double whole);
INTERNAL struct quantity quantity_frequency(double per_second);
/* A KB is 1024 bytes. */
INTERNAL struct quantity quantity_bytes(double bytes);
INTERNAL struct quantity quantity_bandwidth(double bytes_per_second);
enum { QUANTITY_MOST_DIGITS = 20 };

/* Returns their end, with no NUL. With printf, a long report spends most of its time on this. */
INTERNAL char *quantity_put_digits(char *out, uint64_t number, int fewest);
/* In characters. */
INTERNAL int quantity_width(const char *text);

#endif
