#include "sample/code/jit_map.h"

#include "os/linux/proc.h"
#include "os/os.h"
#include "profile/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE_BITS = 12, LARGEST_FUNCTION = 1 << 24 };

static uint64_t ns_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

/* In clock ticks since the system started, or 0 if the process is gone. */
static uint64_t read_birth(uint32_t pid)
{
    enum { NAME_FIELD = 2, BIRTH_FIELD = 22 };
    char text[1024];
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/stat", pid);
    read_system_file(path, text, sizeof text);
    const char *at = strrchr(text, ')');
    for (int field = NAME_FIELD; at && field < BIRTH_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

/* The last number on the line: the user for files, or the id in the innermost namespace. */
static bool read_last_number(char *status, const char *label, uint32_t *number)
{
    const char *line = strstr(status, label);
    const char *last = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
    if (last)
        *number = (uint32_t)strtoul(last, NULL, 10);
    return last != NULL;
}

void jit_map_open(struct jit_map *map, uint32_t pid)
{
    char status[8192];
    char path[48];
    *map = (struct jit_map){.pid = pid, .born_ticks = read_birth(pid), .folder = -1, .file = -1};
    snprintf(path, sizeof path, "/proc/%u/status", pid);
    read_system_file(path, status, sizeof status);
    if (!read_last_number(status, "\nUid:", &map->user))
        return;
    snprintf(path, sizeof path, "/proc/%u/root/tmp", pid);
    /* It stays open, because some write the file only as they end. */
    map->folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    read_last_number(status, "\nNSpid:", &pid);
    snprintf(map->name, sizeof map->name, "perf-%u.map", pid);
}

bool jit_map_is_of_earlier_process(const struct jit_map *map)
{
    uint64_t born_ticks = read_birth(map->pid);
    return born_ticks != 0 && born_ticks != map->born_ticks;
}

static void forget_lines(struct jit_map *map)
{
    map->lines.count = map->links.count = 0;
    map->read_to = 0;
    index_map_free(&map->newest_by_page);
}

void jit_map_close(struct jit_map *map)
{
    if (map->folder >= 0)
        close(map->folder);
    if (map->file >= 0)
        close(map->file);
    forget_lines(map);
    free(map->lines.at);
    free(map->links.at);
}

static uint64_t age_ns(const struct stat *file)
{
    return ticks_since(os_wall_ns(), ns_of(file->st_mtim));
}

/* Anybody may write to /tmp, and an earlier process with that id may have left its file. */
static bool is_of_process(const struct jit_map *map, const struct stat *file)
{
    uint64_t tick_ns = NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return S_ISREG(file->st_mode) && file->st_uid == map->user &&
           age_ns(file) <= ns_of(now) - map->born_ticks * tick_ns + tick_ns;
}

static void open_if_new(struct jit_map *map)
{
    struct stat file;
    if (map->folder < 0 || fstatat(map->folder, map->name, &file, AT_SYMLINK_NOFOLLOW) != 0 ||
        (map->file >= 0 && file.st_ino == map->seen.st_ino) || !is_of_process(map, &file))
        return;
    if (map->file >= 0)
        close(map->file);
    forget_lines(map);
    map->seen = (struct stat){0};
    map->file = openat(map->folder, map->name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

static uint64_t hash_of_tail(const struct jit_map *map)
{
    char tail[128];
    size_t size = (size_t)smaller_of(sizeof tail, (uint64_t)map->read_to);
    ssize_t length = pread(map->file, tail, size, map->read_to - (off_t)size);
    return hash_bytes(0, tail, length > 0 ? (size_t)length : 0);
}

static void add_line(struct jit_map *map, const char *text, uint64_t written_ns)
{
    char *rest;
    struct jit_line line = {.written_ns = written_ns, .point = NO_INDEX};
    line.start = strtoull(text, &rest, 16);
    line.size = strtoull(rest, &rest, 16);
    size_t gap = strspn(rest, " \t");
    line.name_at = map->read_to + (rest + gap - text);
    line.name_length = (uint32_t)strcspn(rest + gap, "\r\n");
    if (gap == 0 || line.name_length == 0 || line.size - 1 >= LARGEST_FUNCTION ||
        !ARRAY_APPEND(map->lines, line))
        return;
    for (uint64_t page = line.start >> PAGE_BITS; page <= (line.start + line.size - 1) >> PAGE_BITS;
         page++) {
        uint32_t *newest = index_map_slot(&map->newest_by_page, page);
        if (newest && ARRAY_APPEND(map->links, (struct jit_link){map->lines.count - 1, *newest}))
            *newest = map->links.count - 1;
    }
}

/* A last line without its end is left for the next time. */
static void read_new_lines(struct jit_map *map, uint64_t written_ns)
{
    int copy = fcntl(map->file, F_DUPFD_CLOEXEC, 0);
    FILE *stream = copy >= 0 ? fdopen(copy, "r") : NULL;
    if (!stream) {
        close(copy);
        return;
    }
    char *text = NULL;
    size_t room = 0;
    fseeko(stream, map->read_to, SEEK_SET);
    for (ssize_t length; map->read_to < map->seen.st_size &&
                         (length = getline(&text, &room, stream)) > 0 && text[length - 1] == '\n';
         map->read_to += length)
        add_line(map, text, written_ns);
    free(text);
    fclose(stream);
}

void jit_map_catch_up(struct jit_map *map)
{
    struct stat file;
    map->checked_ns = os_now_ns();
    open_if_new(map);
    if (map->file < 0 || fstat(map->file, &file) != 0 || file.st_uid != map->user ||
        (file.st_size == map->seen.st_size && ns_of(file.st_mtim) == ns_of(map->seen.st_mtim)))
        return;
    map->seen = file;
    /* Java writes the whole file anew each time. */
    if (map->read_to > 0 && hash_of_tail(map) != map->tail_hash)
        forget_lines(map);
    read_new_lines(map, ticks_since(os_now_ns(), age_ns(&file)));
    map->tail_hash = hash_of_tail(map);
}

struct jit_line *jit_map_find(const struct jit_map *map, uint64_t address, uint64_t time_ns)
{
    struct jit_line *found = NULL;
    for (uint32_t at = index_map_get(&map->newest_by_page, address >> PAGE_BITS); at != NO_INDEX;
         at = map->links.at[at].older) {
        struct jit_line *line = &map->lines.at[map->links.at[at].line];
        if (address - line->start >= line->size)
            continue;
        if (line->written_ns <= time_ns)
            return line;
        found = !found || line->written_ns < found->written_ns ? line : found;
    }
    return found;
}

size_t jit_map_name(const struct jit_map *map, const struct jit_line *line, char *name, size_t size)
{
    ssize_t length =
        pread(map->file, name, (size_t)smaller_of(size, line->name_length), line->name_at);
    return length > 0 ? (size_t)length : 0;
}
