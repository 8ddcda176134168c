#include "symbols/whereabouts.h"

#include "profile/arithmetic.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct search {
    struct whereabouts *found;
    struct symbol_table *table;
    const char *build_id; /* or "" */
    bool saw_other_build;
};

PRINTF_LIKE(2, 3) static bool is_at(struct search *search, const char *format, ...)
{
    struct whereabouts *found = search->found;
    struct error ignored;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found->path, sizeof found->path, format, arguments);
    va_end(arguments);
    if (symbol_table_open_in(search->table, found->path, found->root, &ignored)) {
        if (!search->build_id[0] ||
            strcmp(symbol_table_build_id(search->table).text, search->build_id) == 0)
            return true;
        search->saw_other_build = true;
    }
    symbol_table_close(search->table);
    return false;
}

/* A library that has been deleted or covered by a mount. Only a privileged reader can open it. */
static bool is_mapped(struct search *search, uint32_t pid, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/maps", pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return false;
    char *line = NULL;
    bool is_found = false;
    for (size_t room = 0; !is_found && getline(&line, &room, maps) >= 0;) {
        char *rest;
        unsigned long long start = strtoull(line, &rest, 16);
        unsigned long long end = strtoull(rest + 1, &rest, 16);
        is_found = strncmp(rest, " r-x", strlen(" r-x")) == 0 && strstr(rest, name) &&
                   is_at(search, "/proc/%u/map_files/%llx-%llx", pid, start, end);
    }
    free(line);
    fclose(maps);
    return is_found;
}

static bool is_debug_file_under(struct search *search, const char *root)
{
    const char *id = search->build_id;
    return is_at(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
                 id + smaller_of(2, strlen(id)));
}

static bool is_another_file_under(const char *root, const char *path)
{
    char inside[PATH_MAX];
    struct stat ours;
    struct stat theirs;
    snprintf(inside, sizeof inside, "%s%s", root, path);
    return stat(inside, &theirs) == 0 &&
           (stat(path, &ours) != 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

bool whereabouts_find(struct whereabouts *found, struct text module, uint32_t pid,
                      struct symbol_table *table)
{
    const char *path = module.bytes;
    struct search search = {found, table, path + smaller_of(strlen(path) + 1, module.length),
                            false};
    *found = (struct whereabouts){.has_code = true};
    if (pid != 0)
        snprintf(found->root, sizeof found->root, "/proc/%u/root", pid);
    /* The process's own view comes first: without a build id, nothing shows a wrong file. */
    if ((is_another_file_under(found->root, path) && is_at(&search, "%s%s", found->root, path)) ||
        is_at(&search, "%s", path))
        return true;
    found->fault = search.saw_other_build ? BINARY_CHANGED : BINARY_MISSING;
    if (!search.build_id[0])
        return false;
    if (pid != 0 &&
        (is_at(&search, "/proc/%u/exe", pid) || is_mapped(&search, pid, basename(path))))
        return true;
    found->has_code = false;
    return (pid != 0 && is_debug_file_under(&search, found->root)) ||
           is_debug_file_under(&search, "");
}
