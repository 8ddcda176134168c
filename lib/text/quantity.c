#include "text/quantity.h"

#include <stdio.h>
#include <string.h>

char *quantity_put_digits(char *out, uint64_t number, int fewest)
{
    char digits[QUANTITY_MOST_DIGITS];
    int length = 0;
    for (; number > 0 || length < fewest; number /= 10)
        digits[length++] = (char)('0' + number % 10);
    while (length > 0)
        *out++ = digits[--length];
    return out;
}

/* printf's %f would follow the host's locale. */
static struct quantity with_decimals(double value, int decimals, const char *space,
                                     const char *unit)
{
    struct quantity result;
    uint64_t scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    double scaled = value * (double)scale + 0.5;
    uint64_t digits = scaled >= 1 && scaled < 1e19 ? (uint64_t)scaled : 0;
    char *out = quantity_put_digits(result.text, digits / scale, 1);
    if (decimals > 0) {
        *out++ = '.';
        out = quantity_put_digits(out, digits % scale, decimals);
    }
    while (*space)
        *out++ = *space++;
    while (*unit && out < result.text + sizeof result.text - 1)
        *out++ = *unit++;
    *out = '\0';
    return result;
}

static struct quantity in_fitting_unit(double value, const struct quantity_unit *units,
                                       size_t count)
{
    size_t at = 0;
    while (at + 1 < count && value / units[at].size >= 999.5)
        at++;
    double shown = value / units[at].size;
    bool is_whole = at == 0 && shown >= 0 && shown == (double)(uint64_t)shown;
    return with_decimals(shown,
                         is_whole || shown >= 99.95 ? 0
                         : shown >= 9.995           ? 1
                                                    : 2,
                         units[at].name[0] ? " " : "", units[at].name);
}

struct quantity_scale quantity_scale_of(const char *unit)
{
    static const struct quantity_unit times[] = {{"ns", 1},  {"µs", 1e3},   {"ms", 1e6},
                                                 {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};
    static const struct quantity_unit bytes[] = {{"B", 1},       {"KB", 0x1p10}, {"MB", 0x1p20},
                                                 {"GB", 0x1p30}, {"TB", 0x1p40}, {"PB", 0x1p50}};
    static const struct quantity_unit others[] = {{"", 1},    {"k", 1e3},  {"M", 1e6},
                                                  {"G", 1e9}, {"T", 1e12}, {"P", 1e15}};
    if (!unit[0])
        return (struct quantity_scale){times, COUNT_OF(times), true};
    if (strcmp(unit, "bytes") == 0)
        return (struct quantity_scale){bytes, COUNT_OF(bytes), true};
    bool is_count = !strcmp(unit, "count") || !strcmp(unit, "calls") || !strcmp(unit, "samples");
    return (struct quantity_scale){others, is_count ? 0 : COUNT_OF(others), !strcmp(unit, "count")};
}

struct quantity quantity_cost(double cost, const char *unit)
{
    struct quantity_scale scale = quantity_scale_of(unit);
    return scale.count ? in_fitting_unit(cost, scale.units, scale.count) : quantity_number(cost);
}

struct quantity quantity_time(double ns)
{
    return quantity_cost(ns, "");
}

struct quantity quantity_with_unit(double cost, const char *unit)
{
    struct quantity result = quantity_cost(cost, unit);
    size_t length = strlen(result.text);
    if (!quantity_scale_of(unit).names_unit)
        snprintf(result.text + length, sizeof result.text - length, " %s", unit);
    return result;
}

const char *quantity_unit_name(const char *unit)
{
    return unit[0] ? unit : "ns";
}

struct quantity quantity_frequency(double per_second)
{
    static const struct quantity_unit units[] = {
        {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}};
    return in_fitting_unit(per_second, units, COUNT_OF(units));
}

struct quantity quantity_bytes(double bytes)
{
    return quantity_cost(bytes, "bytes");
}

struct quantity quantity_bandwidth(double bytes_per_second)
{
    struct quantity result;
    snprintf(result.text, sizeof result.text, "%.28s/s", quantity_bytes(bytes_per_second).text);
    return result;
}

struct quantity quantity_share(double part, double whole)
{
    return whole > 0 ? with_decimals(100 * part / whole, 1, "", "%") : (struct quantity){""};
}

struct quantity quantity_count(uint64_t count)
{
    struct quantity result = {""};
    char digits[QUANTITY_MOST_DIGITS];
    int length = (int)(quantity_put_digits(digits, count, 1) - digits);
    char *out = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct quantity quantity_number(double value)
{
    struct quantity result = {""};
    double size = value < 0 ? -value : value;
    int exponent = 0;
    if (!__builtin_isfinite(value))
        return result;
    if (size >= 1e15 || (size > 0 && size < 0.1)) {
        for (; size >= 9.995; exponent++)
            size /= 10;
        for (; size < 0.9995; exponent--)
            size *= 10;
    }
    bool is_whole = exponent == 0 && (size >= 99.95 || size == (double)(uint64_t)size);
    struct quantity digits = is_whole ? quantity_count((uint64_t)(size + 0.5))
                                      : with_decimals(size, size >= 9.995 ? 1 : 2, "", "");
    if (exponent < 0 && exponent >= -3)
        snprintf(result.text, sizeof result.text, "%s0.%0*u", value < 0 ? "-" : "", 2 - exponent,
                 (unsigned)(size * 100 + 0.5));
    else if (exponent != 0)
        snprintf(result.text, sizeof result.text, "%s%.8se%d", value < 0 ? "-" : "", digits.text,
                 exponent);
    else
        snprintf(result.text, sizeof result.text, "%s%.28s", value < 0 ? "-" : "", digits.text);
    return result;
}

struct quantity quantity_of_counter(double value)
{
    double size = value < 0 ? -value : value;
    if (!__builtin_isfinite(value))
        return value < 0   ? (struct quantity){"-∞"}
               : value > 0 ? (struct quantity){"∞"}
                           : (struct quantity){"NaN"};
    if (size < 0.001 || size >= 1e6)
        return quantity_number(value);
    uint64_t scale = 1;
    int decimals = 0;
    for (; size * (double)scale < 1e6; scale *= 10)
        decimals++;
    uint64_t digits = (uint64_t)(size * (double)scale + 0.5);
    for (; decimals > 0 && digits % 10 == 0; decimals--, scale /= 10)
        digits /= 10;
    struct quantity result;
    char *out = result.text + snprintf(result.text, sizeof result.text, "%s%.12s.",
                                       value < 0 ? "-" : "", quantity_count(digits / scale).text);
    *(decimals > 0 ? quantity_put_digits(out, digits % scale, decimals) : out - 1) = '\0';
    return result;
}

int quantity_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}
