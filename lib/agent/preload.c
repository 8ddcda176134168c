#include "agent/preload.h"

#include "agent/channel.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Without it, a program built with gcc's ASan exits when any library is preloaded. */
#define ASAN_OPTION "verify_asan_link_order=0"
#define GLIBC_LOADER "/lib64/ld-linux-x86-64.so.2"

static enum reach reach_of_binary(int descriptor, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return REACH_FOREIGN;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        char loader[sizeof GLIBC_LOADER];
        if (pread(descriptor, &segment, sizeof segment,
                  (off_t)(header->e_phoff + i * sizeof segment)) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return pread(descriptor, loader, sizeof loader, (off_t)segment.p_offset) ==
                               sizeof loader &&
                           memcmp(loader, GLIBC_LOADER, sizeof loader) == 0
                       ? REACH_YES
                       : REACH_FOREIGN;
    }
    return REACH_IGNORES;
}

static bool gains_privilege(const char *path, const struct stat *file)
{
    return (file->st_mode & S_ISUID ? file->st_uid : geteuid()) != getuid() ||
           (file->st_mode & S_ISGID ? file->st_gid : getegid()) != getgid() ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool can_be_run(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

static enum reach reach_of_file(const char *path, int scripts_left)
{
    union {
        Elf64_Ehdr header;
        char text[256];
    } start = {.text = ""};
    struct stat file;
    if (!can_be_run(path, &file))
        return REACH_YES;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && read(descriptor, &start, sizeof start - 1) > 0;
    enum reach reach = is_read && memcmp(start.text, ELFMAG, SELFMAG) == 0
                           ? reach_of_binary(descriptor, &start.header)
                           : REACH_YES;
    if (descriptor >= 0)
        close(descriptor);
    if (memcmp(start.text, "#!", 2) == 0 && scripts_left > 0) {
        char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return reach_of_file(interpreter, scripts_left - 1);
    }
    return reach == REACH_YES && gains_privilege(path, &file) ? REACH_IGNORES : reach;
}

enum reach preload_reach(const char *program, bool searches)
{
    enum { MOST_SCRIPTS = 4 };
    if (!searches || strchr(program, '/'))
        return reach_of_file(program, MOST_SCRIPTS);
    const char *folders = preload_variable(environ, "PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        char path[PATH_MAX];
        struct stat file;
        size_t length = strcspn(at, ":");
        if (length + strlen(program) + 2 <= sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, length), length ? "/" : ""), program);
            if (can_be_run(path, &file))
                return reach_of_file(path, MOST_SCRIPTS);
        }
        if (*(at += length) == '\0')
            return REACH_YES;
    }
}

static const char *value_of(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *preload_variable(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (value_of(*environment, name))
            return value_of(*environment, name);
    return NULL;
}

static size_t count_entries(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

enum { ADDED_ENTRIES = 3 };

size_t preload_room(const struct preload *preload, char *const *environment)
{
    enum { ROOM_FOR_NAMES = 128 };
    const char *libraries = preload_variable(environment, "LD_PRELOAD");
    const char *options = preload_variable(environment, "ASAN_OPTIONS");
    size_t bytes = ROOM_FOR_NAMES + strlen(preload->agent) + strlen(preload->address) +
                   (libraries ? strlen(libraries) : 0) + (options ? strlen(options) : 0);
    return count_entries(environment) + ADDED_ENTRIES + 1 + bytes / sizeof(char *);
}

/* An environment that is being changed. The texts of its new entries follow its pointers. */
struct draft {
    char **entries;
    char *free_text;
};

static struct draft start_draft(char *const *environment, char **room)
{
    size_t count = count_entries(environment);
    for (size_t i = 0; i <= count + ADDED_ENTRIES; i++)
        room[i] = i < count ? environment[i] : NULL;
    return (struct draft){room, (char *)(room + count + ADDED_ENTRIES + 1)};
}

/* Its value becomes the start of `first`, and then `second`, with a colon between if need be. */
static void set_variable(struct draft *draft, const char *name, const char *first, size_t length,
                         const char *second)
{
    char **entry = draft->entries;
    while (*entry && !value_of(*entry, name))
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
