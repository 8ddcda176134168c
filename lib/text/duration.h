/* Reads numbers and durations as people type them, whatever the locale. */
#ifndef LAPSE_TEXT_DURATION_H
#define LAPSE_TEXT_DURATION_H

#include "os/compiler.h"

/* Reads a decimal number as millionths. Returns its end, or NULL. */
INTERNAL const char *parse_millionths(const char *text, uint64_t *millionths);
/* Such as 10s, 250 ms or 1.5min, and at least 1 ns. A bare number counts `bare_ns` each. */
INTERNAL bool parse_duration(const char *text, uint64_t bare_ns, uint64_t *ns);

#endif
