#include "count/environment.h"

#include <elf.h>
#include <string.h>

/*
 * These are added at the end. The loader heeds the last LD_PRELOAD, so the user's stays as it is.
 * ASan heeds the first of its variables, so there the two swap places.
 */
enum { ADDED_OPTIONS, ADDED_PRELOAD, ADDED_COUNTER, ADDED_EXCHANGE, ADDED };
static const char *const names[ADDED] = {"ASAN_OPTIONS", "LD_PRELOAD", COUNTER_VARIABLE,
                                         EXCHANGE_VARIABLE};

static void swap_options(char **entries, char **added)
{
    char **first = entries;
    while (!preload_value(*first, names[ADDED_OPTIONS]))
        first++;
    char *swapped = *first;
    *first = added[ADDED_OPTIONS];
    added[ADDED_OPTIONS] = swapped;
}

char **environment_add_counter(const struct preload *counter, char *const *environment, char **room)
{
    const char *values[ADDED] = {ASAN_OPTION, counter->agent, counter->agent, counter->address};
    char **added = room;
    for (char *const *entry = environment; entry && *entry; entry++)
        *added++ = *entry;
    char *text = (char *)(added + ADDED + 1);
    for (size_t i = 0; i < ADDED; i++) {
        const char *users = i <= ADDED_PRELOAD ? preload_variable(environment, names[i]) : NULL;
        added[i] = text;
        text = stpcpy(stpcpy(text, names[i]), "=");
        /* The wrappers of malloc must come before any allocator, and later options win. */
        const char *first = i == ADDED_PRELOAD ? values[i] : users;
        const char *second = i == ADDED_PRELOAD ? users : values[i];
        text = stpcpy(stpcpy(text, first ? first : ""), users && users[0] ? ":" : "");
        text = stpcpy(text, second ? second : "") + 1;
    }
    added[ADDED] = NULL;
    swap_options(room, added);
    return room;
}

bool environment_hide_counter(char **environment, struct preload *counter)
{
    size_t count = preload_entries(environment);
    if (count < ADDED)
        return false;
    char **added = environment + count - ADDED;
    for (size_t i = 0; i < ADDED; i++)
        if (!preload_value(added[i], names[i]))
            return false;
    *counter = (struct preload){preload_value(added[ADDED_COUNTER], COUNTER_VARIABLE),
                                preload_value(added[ADDED_EXCHANGE], EXCHANGE_VARIABLE)};
    swap_options(environment, added);
    /* The kernel's pairs of facts follow the environment's end, so the gap becomes such pairs. */
    for (size_t i = 0; i <= ADDED; i++)
        added[i] = (char *)(uintptr_t)(i % 2 ? AT_IGNORE : 0);
    return true;
}
