#include "view/locks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct lock_words lock_words_for_name(const struct profile *profile,
                                      const struct profile_lock *lock)
{
    struct lock_words words = {"other locks"};
    if (lock->name != NO_INDEX)
        snprintf(words.text, sizeof words.text, "%.160s", profile->texts.at[lock->name].bytes);
    else if (lock->address != 0)
        snprintf(words.text, sizeof words.text, "the lock at 0x%" PRIx64, lock->address);
    return words;
}

struct lock_words lock_words_for_site(const struct profile *profile, struct call_site site)
{
    struct lock_words words = {"an unknown place"};
    for (size_t i = 0; i < CALLERS_NAMED && site.zones[i] != NO_INDEX; i++) {
        size_t length = i > 0 ? strlen(words.text) : 0;
        snprintf(words.text + length, sizeof words.text - length, "%s%.160s", i > 0 ? " ← " : "",
                 profile_zone_name(profile, site.zones[i]).bytes);
    }
    return words;
}

struct lock_words lock_words_for_obstacle(const struct profile *profile,
                                          const struct profile_lock *wait)
{
    struct lock_words words = lock_words_for_name(profile, wait);
    size_t length = strlen(words.text);
    if (wait->address == 0)
        snprintf(words.text, sizeof words.text, "thread %u to end", wait->holder_tid);
    else if (wait->holder_tid == wait->tid)
        snprintf(words.text + length, sizeof words.text - length, ", which it holds itself");
    else
        snprintf(words.text + length, sizeof words.text - length, ", which thread %u holds",
                 wait->holder_tid);
    return words;
}
