#include "agent/preload.h"

#include "agent/channel.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum reach preload_reach(const char *program, bool searches)
{
    if (!searches || strchr(program, '/'))
        return reach_of_file_in(-1, program);
    const char *folders = preload_variable(environ, "PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        char path[PATH_MAX];
        struct stat file;
        size_t length = strcspn(at, ":");
        if (length + strlen(program) + 2 <= sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, length), length ? "/" : ""), program);
            if (reach_can_run(path, &file))
                return reach_of_file_in(-1, path);
        }
        if (*(at += length) == '\0')
            return REACH_YES;
    }
}

/* An environment that is being changed. The texts of its new entries follow its pointers. */
struct draft {
    char **entries;
    char *free_text;
};

static struct draft start_draft(char *const *environment, char **room)
{
    size_t count = preload_entries(environment);
    for (size_t i = 0; i <= count + MOST_ADDED_ENTRIES; i++)
        room[i] = i < count ? environment[i] : NULL;
    return (struct draft){room, (char *)(room + count + MOST_ADDED_ENTRIES + 1)};
}

/* Its value becomes the start of `first`, and then `second`, with a colon between if need be. */
static void set_variable(struct draft *draft, const char *name, const char *first, size_t length,
                         const char *second)
{
    char **entry = draft->entries;
    while (*entry && !preload_value(*entry, name))
        entry++;
    *entry = draft->free_text;
    char *end = mempcpy(stpcpy(stpcpy(*entry, name), "="), first, length);
    draft->free_text = stpcpy(stpcpy(end, length > 0 && second[0] ? ":" : ""), second) + 1;
}

/* At the end, so that what the user preloads stays first. */
static void add_to_list(struct draft *draft, const char *name, const char *item)
{
    const char *list = preload_variable(draft->entries, name);
    if (!list || !strstr(list, item))
        set_variable(draft, name, list ? list : "", list ? strlen(list) : 0, item);
}

char **preload_add(const struct preload *preload, char *const *environment, char **room)
{
    struct draft draft = start_draft(environment, room);
    add_to_list(&draft, "LD_PRELOAD", preload->agent);
    add_to_list(&draft, "ASAN_OPTIONS", ASAN_OPTION);
    /* One that is there may be that of a lapse which runs under this one. */
    if (!preload_variable(room, CHANNEL_VARIABLE))
        set_variable(&draft, CHANNEL_VARIABLE, "", 0, preload->address);
    return room;
}

char **preload_remove(const struct preload *preload, char *const *environment, char **room)
{
    struct draft draft = start_draft(environment, room);
    const char *list = preload_variable(room, "LD_PRELOAD");
    const char *found = list ? strstr(list, preload->agent) : NULL;
    if (found) {
        const char *rest = found + strlen(preload->agent);
        set_variable(&draft, "LD_PRELOAD", list, (size_t)(found - list) - (found > list),
                     rest + strspn(rest, ": "));
    }
    return room;
}
