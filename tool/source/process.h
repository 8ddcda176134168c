/* Finds the profile of a running process through /proc, without the process taking part. */
#ifndef LAPSE_SOURCE_PROCESS_H
#define LAPSE_SOURCE_PROCESS_H

#include "source/mapped.h"

#include <dirent.h>

/* Returns false unless the text is a number that could be a process id. */
bool process_parse_id(const char *text, uint32_t *pid);
/* For commands that take nothing but a process id. */
bool process_open_named(struct mapped *mapped, const char *text, struct error *error);
bool process_open(struct mapped *mapped, uint32_t pid, struct error *error);
/* Whether it runs and may be looked into, but has entered no zone. */
bool process_lacks_profile(uint32_t pid);

struct process_label {
    char text[64];
};

/* How messages name it. */
struct process_label process_label(uint32_t pid);

enum process_sorts { PROCESSES_WITH_ZONES = 1, PROCESSES_OF_SAMPLED_RUNS = 2 };

struct process_walk {
    unsigned sorts;
    DIR *listing;
    uint32_t pid;
};

bool process_walk_start(struct process_walk *walk, unsigned sorts, struct error *error);
/* Adds the next process or run that can be read now. After the last, it frees what it holds. */
bool process_walk_next(struct process_walk *walk, struct profile *profile);

struct found_process {
    uint32_t pid;
    char line[512]; /* under PROCESS_LIST_HEADER; safe to print */
};

#define PROCESS_LIST_HEADER                                                                        \
    "    pid        elapsed  threads    zones     frames  clock     recording  command"

typedef ARRAY_OF(struct found_process) process_list;

/* Replaces the list with every process whose profile this user can read, and every sampled run. */
bool process_find_all(process_list *processes, struct error *error);

#endif
