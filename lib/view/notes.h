/* Tells notes, which only say how figures came about, from warnings, which call for action. */
#ifndef LAPSE_VIEW_NOTES_H
#define LAPSE_VIEW_NOTES_H

#include "view/notices.h"

#include <string.h>

static inline bool notice_is_note(const struct notice *notice)
{
    return strcmp(notice->code, "stacks-joined") == 0 ||
           strcmp(notice->code, "sampled-by-signal") == 0 ||
           strcmp(notice->code, "calls-unknown") == 0 || strcmp(notice->code, "waits-unknown") == 0;
}

/* Otherwise its count is of things that its text tells of. */
static inline bool notice_counts_times(const struct notice *notice)
{
    return strcmp(notice->code, "calls-unknown") != 0;
}

/* What its text starts with. */
static inline const char *notice_heading(const struct notice *notice, bool as_markdown)
{
    if (notice_is_note(notice))
        return as_markdown ? "> **Note:** " : "note: ";
    return as_markdown ? "> **Warning:** " : "warning: ";
}

#endif
