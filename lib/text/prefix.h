/* Tells how a text begins. */
#ifndef LAPSE_TEXT_PREFIX_H
#define LAPSE_TEXT_PREFIX_H

#include <stdbool.h>
#include <string.h>

static inline bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
