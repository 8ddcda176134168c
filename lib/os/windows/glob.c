/* Windows: the shell's patterns, since it has no fnmatch. Classes such as [:alpha:] are left out.
 */
#include "os/os.h"

#include <string.h>

/* Returns what follows the pattern's first item if that matches the byte, or else NULL. */
static const char *match_glob_item(const char *glob, unsigned char byte)
{
    if (*glob == '[') {
        bool is_negated = glob[1] == '!' || glob[1] == '^';
        const char *item = glob + 1 + is_negated;
        const char *end = *item ? strchr(item + 1, ']') : NULL;
        bool is_listed = false;
        while (end && item < end) {
            const char *last = item[1] == '-' && item + 2 < end ? item + 2 : item;
            is_listed |= byte >= (unsigned char)*item && byte <= (unsigned char)*last;
            item = last + 1;
        }
        if (end)
            return is_listed != is_negated ? end + 1 : NULL;
    }
    if (*glob == '?')
        return glob + 1;
    glob += *glob == '\\';
    return (unsigned char)*glob == byte ? glob + 1 : NULL;
}

bool os_matches_glob(const char *glob, const char *text)
{
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = text;
            continue;
        }
        glob = match_glob_item(glob, (unsigned char)*text++);
        if (!glob && !after_star)
            return false;
        if (!glob) {
            glob = after_star;
            text = ++star_end;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}
