#include "text/duration.h"

#include <string.h>
#include <strings.h>

const char *parse_millionths(const char *text, uint64_t *millionths)
{
    const uint64_t one = 1000000;
    const uint64_t too_large = one << 40;
    const char *start = text;
    for (*millionths = 0; *text >= '0' && *text <= '9' && *millionths < too_large; text++)
        *millionths = *millionths * 10 + (uint64_t)(*text - '0') * one;
    if (*text == '.')
        for (uint64_t worth = one / 10; *++text >= '0' && *text <= '9'; worth /= 10)
            *millionths += (uint64_t)(*text - '0') * worth;
    return text == start ? NULL : text;
}

bool parse_duration(const char *text, uint64_t bare_ns, uint64_t *ns)
{
    static const struct {
        const char *names[4];
        double ns;
    } units[] = {{{"ns"}, 1},
                 {{"us", "µs", "μs"}, 1e3},
                 {{"ms"}, 1e6},
                 {{"s", "sec", "second", "seconds"}, 1e9},
                 {{"m", "min", "minute", "minutes"}, 60e9},
                 {{"h", "hour", "hours"}, 3600e9}};
    uint64_t millionths;
    text = parse_millionths(text + strspn(text, " "), &millionths);
    if (!text)
        return false;
    text += strspn(text, " ");
    size_t length = strcspn(text, " \t\r\n");
    double unit_ns = length == 0 ? (double)bare_ns : 0;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t form = 0; form < COUNT_OF(units[i].names) && units[i].names[form]; form++)
            if (strlen(units[i].names[form]) == length &&
                strncasecmp(text, units[i].names[form], length) == 0)
                unit_ns = units[i].ns;
    double result = (double)millionths / 1e6 * unit_ns + 0.5;
    if (result < 1 || result >= 1e18 || text[length + strspn(text + length, " \t\r\n")] != '\0')
        return false;
    *ns = (uint64_t)result;
    return true;
}
