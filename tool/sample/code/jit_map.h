/*
 * The file in which a JIT compiler names its code for perf: /tmp/perf-PID.map, with lines of a
 * start, a size and a name. They carry no time, so the file is watched as it grows.
 */
#ifndef LAPSE_CODE_JIT_MAP_H
#define LAPSE_CODE_JIT_MAP_H

#include "profile/containers.h"

#include <sys/stat.h>

struct jit_line {
    uint64_t start, size;
    uint64_t written_ns; /* by os_now_ns, at the latest */
    off_t name_at;       /* in the file */
    uint32_t name_length;
    uint32_t point; /* the caller's to set; NO_INDEX at first */
};

/* One line in a page's list. */
struct jit_link {
    uint32_t line, older;
};

struct jit_map {
    uint32_t pid;
    uid_t user;
    uint64_t born_ticks; /* tells the process from a later one with its id */
    int folder, file;    /* or -1 */
    char name[32];
    struct stat seen;
    off_t read_to;
    uint64_t tail_hash; /* of the last bytes that were read */
    uint64_t checked_ns;
    ARRAY_OF(struct jit_line) lines;
    ARRAY_OF(struct jit_link) links;
    struct index_map newest_by_page;
};

void jit_map_open(struct jit_map *map, uint32_t pid);
void jit_map_close(struct jit_map *map);
bool jit_map_is_of_earlier_process(const struct jit_map *map);
/* Reads what has been added. */
void jit_map_catch_up(struct jit_map *map);
/* The line that was true at that time, or else the first one to be written after it; or NULL. */
struct jit_line *jit_map_find(const struct jit_map *map, uint64_t address, uint64_t time_ns);
/* Returns the name's length. */
size_t jit_map_name(const struct jit_map *map, const struct jit_line *line, char *name,
                    size_t size);

#endif
