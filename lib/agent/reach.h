/* Whether a library can be preloaded into a program. It allocates nothing. */
#ifndef LAPSE_AGENT_REACH_H
#define LAPSE_AGENT_REACH_H

#include "os/compiler.h"

#include <sys/stat.h>

enum reach {
    REACH_YES,     /* also what cannot be run at all */
    REACH_IGNORES, /* static or set-user-id: the variables do no harm, and serve its children */
    REACH_FOREIGN, /* it has another loader, which would complain of the library */
};

bool reach_can_run(const char *path, struct stat *file);
/* The folder is a descriptor, or negative for the current one. An empty path is that file itself.
 */
enum reach reach_of_file_in(int folder, const char *path);

enum { MOST_DIGITS = 10 };

/* Writes a descriptor's number for a path in /proc, and returns the end. */
static inline char *put_number(char *to, int number)
{
    for (int unit = 1000000000; unit > 0; unit /= 10)
        if (number >= unit || unit == 1)
            *to++ = (char)('0' + number / unit % 10);
    return to;
}

#endif
