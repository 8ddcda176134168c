/* Puts what was found about locks into words. They hold users' names, not yet made safe. */
#ifndef LAPSE_VIEW_LOCKS_H
#define LAPSE_VIEW_LOCKS_H

#include "profile/profile.h"

struct lock_words {
    char text[512];
};

/* Such as "cache_lock", or "the lock at 0x5610f2a0". */
INTERNAL struct lock_words lock_words_for_name(const struct profile *profile,
                                               const struct profile_lock *lock);
/* Such as "lookup ← serve ← worker". */
INTERNAL struct lock_words lock_words_for_site(const struct profile *profile,
                                               struct call_site site);
/* What a deadlocked thread waits for, such as "cache_lock, which thread 12 holds". */
INTERNAL struct lock_words lock_words_for_obstacle(const struct profile *profile,
                                                   const struct profile_lock *wait);

#endif
