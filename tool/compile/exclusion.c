#include "compile/exclusion.h"

#include "compile/hook_calls.h"
#include "compile/marked.h"
#include "symbols/function_match.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Followed by a letter for the kind, and the glob in hex. */
#define MARK "__lapse_exclude_"

bool exclusion_add(exclusion_list *list, bool is_of_file, const char *glob)
{
    for (uint32_t i = 0; i < list->count; i++)
        if (list->at[i].is_of_file == is_of_file && strcmp(list->at[i].glob, glob) == 0)
            return true;
    struct exclusion *added = ARRAY_ADD(*list);
    if (added)
        *added = (struct exclusion){is_of_file, strdup(glob)};
    return added && added->glob;
}

void exclusion_free(exclusion_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        free(list->at[i].glob);
    free(list->at);
}

char *exclusion_as_option(const struct exclusion *exclusion, const char *defining_option)
{
    char *option =
        malloc(strlen(defining_option) + sizeof MARK "n=0" + 2 * strlen(exclusion->glob));
    if (!option)
        return NULL;
    char *end = option +
                sprintf(option, "%s" MARK "%c", defining_option, exclusion->is_of_file ? 'f' : 'n');
    for (const char *at = exclusion->glob; *at; at++)
        end += sprintf(end, "%02x", (unsigned char)*at);
    memcpy(end, "=0", sizeof "=0");
    return option;
}

static bool add_marked_exclusions(exclusion_list *list, const unsigned char *at,
                                  const unsigned char *end)
{
    while ((at = memmem(at, (size_t)(end - at), MARK, strlen(MARK))) &&
           (at += strlen(MARK)) < end) {
        char glob[PATH_MAX];
        size_t length = 0;
        bool is_of_file = *at++ == 'f';
        for (; end - at >= 2 && isxdigit(at[0]) && isxdigit(at[1]) && length < sizeof glob - 1;
             at += 2)
            glob[length++] = (char)strtol((char[]){(char)at[0], (char)at[1], '\0'}, NULL, 16);
        glob[length] = '\0';
        if (length > 0 && !exclusion_add(list, is_of_file, glob))
            return false;
    }
    return true;
}

/* It may match any last part of the path, and a folder stands for all that is in it. */
static bool matches_file(const char *glob, const char *path)
{
    char pattern[PATH_MAX];
    while (strncmp(glob, "./", 2) == 0 || strncmp(glob, "../", 3) == 0)
        glob = strchr(glob, '/') + 1;
    snprintf(pattern, sizeof pattern, "%s%s", glob,
             glob[0] && glob[strlen(glob) - 1] == '/' ? "*" : "");
    for (const char *part = path; part; part = strchr(part + 1, '/'))
        if (path[0] == '\0' ||
            fnmatch(pattern, part + (*part == '/' && *glob != '/'), FNM_LEADING_DIR) == 0)
            return path[0] != '\0';
    return false;
}

static bool is_excluded(const exclusion_list *list, struct symbol_table *table,
                        const struct symbol *function)
{
    for (uint32_t i = 0; i < list->count; i++) {
        struct source_place place;
        if (list->at[i].is_of_file)
            symbol_table_place(table, function, &place);
        if (list->at[i].is_of_file ? matches_file(list->at[i].glob, place.file)
                                   : function_matches(table, function, list->at[i].glob))
            return true;
    }
    return false;
}

static void patch_functions(const exclusion_list *list, struct symbol_table *table,
                            unsigned char *bytes, size_t size)
{
    struct hook_addresses hooks = hook_calls_find_hooks(table);
    bool has_marked = marked_functions_may_exist(bytes, size);
    for (uint32_t i = 0; i < table->functions.count; i++)
        if (is_excluded(list, table, &table->functions.at[i]) ||
            (has_marked && function_is_marked(table, &table->functions.at[i])))
            hook_calls_remove(&hooks, table, &table->functions.at[i], bytes, size);
}

bool exclusion_apply(exclusion_list *list, const char *path, struct error *error)
{
    struct symbol_table table = {.binary = NULL};
    struct stat file;
    /* A build may link to /dev/null. */
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    size_t size = (size_t)file.st_size;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    unsigned char *bytes =
        descriptor < 0 ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    bool succeeded =
        bytes == MAP_FAILED
            ? list->count == 0 ||
                  fail(error, "cannot leave functions out of %s: %s.", path, strerror(errno))
            : (add_marked_exclusions(list, bytes, bytes + size) || fail_for_memory(error)) &&
                  ((list->count == 0 && !marked_functions_may_exist(bytes, size)) ||
                   symbol_table_open(&table, path, error));
    if (succeeded && table.binary)
        patch_functions(list, &table, bytes, size);
    symbol_table_close(&table);
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    if (descriptor >= 0)
        close(descriptor);
    return succeeded;
}
