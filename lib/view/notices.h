/* Puts a profile's warnings into words: what happened, where, how often, and what to do. */
#ifndef LAPSE_VIEW_NOTICES_H
#define LAPSE_VIEW_NOTICES_H

#include "profile/profile.h"

struct notice {
    const char *code; /* stays the same in every release */
    uint64_t count;
    char *text;    /* safe to print */
    uint32_t file; /* a text of the profile, or NO_INDEX */
    uint32_t line;
};

typedef ARRAY_OF(struct notice) notice_list;

/* Returns false if memory runs out. */
INTERNAL bool notices_collect(notice_list *notices, const struct profile *profile);
/* Adds what must be said wherever call paths are shown. */
INTERNAL bool notices_add_for_paths(notice_list *notices, const struct profile *profile);
INTERNAL void notices_free(notice_list *notices);

#endif
