#include "record/process/named_fibers.h"

#include "record/process/fibers.h"
#include "record/state/room.h"

#include <string.h>

/* It is never freed, so it is not from malloc, where a sanitizer would report it as a leak. */
struct named_fiber {
    struct named_fiber *branches[4]; /* of a hash trie, as for the names of zones */
    uintptr_t address;
    uint64_t hash; /* of the address and the text */
    struct lapse_fiber fiber;
};

static struct named_fiber *make_named_fiber(struct anchor *anchor, const char *name, uint64_t hash)
{
    struct named_fiber *entry = room_allocate_private(anchor, sizeof *entry, ROOM_FOR_NAMES);
    if (entry) {
        entry->address = (uintptr_t)name;
        entry->hash = hash;
        fibers_set_up(&entry->fiber, name);
    }
    return entry;
}

struct lapse_fiber *named_fiber_get(struct anchor *anchor, const char *name)
{
    uint64_t hash = hash_bytes((uintptr_t)name, name, strlen(name));
    struct named_fiber *made = NULL;
    struct named_fiber **slot = &anchor->named_fibers;
    for (uint64_t route = hash;; route <<= 2) {
        struct named_fiber *entry = load_acquire(slot);
        if (!entry) {
            made = made ? made : make_named_fiber(anchor, name, hash);
            if (!made || compare_and_swap(slot, &entry, made))
                return made ? &made->fiber : NULL;
        }
        if (entry->hash == hash && entry->address == (uintptr_t)name)
            return &entry->fiber;
        slot = &entry->branches[route >> 62];
    }
}
