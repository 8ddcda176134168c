/* What /proc tells of a running process, in place of the news that a sampler has missed. */
#ifndef LAPSE_SOURCES_RUNNING_H
#define LAPSE_SOURCES_RUNNING_H

#include "sample/tracker.h"

typedef ARRAY_OF(uint32_t) task_ids;

/* These two replace the list, and return false without memory. */
bool running_list_threads(uint32_t pid, task_ids *threads);
bool running_list_children(uint32_t pid, task_ids *children);
/* These two return 0 if it is gone. */
uint32_t running_parent(uint32_t pid);
uint32_t running_process_of_thread(uint32_t tid);
bool running_is_of_kernel(uint32_t pid);

struct process_account {
    struct cpu_time threads;  /* past and present */
    struct cpu_time children; /* that it has waited for */
};

/* Returns false if the process is gone. */
bool running_account(uint32_t pid, struct process_account *account);

/* These tell the tracker. The process's first thread gives it its command. */
void running_tell_thread(struct tracker *tracker, uint32_t pid, uint32_t tid);
/* Returns false if the thread has ended, and so shows no mappings. */
bool running_tell_mappings(struct tracker *tracker, uint32_t pid, uint32_t tid);

#endif
