/* Samples a process that is running already, without stopping it or changing anything in it. */
#ifndef LAPSE_SAMPLE_ATTACH_H
#define LAPSE_SAMPLE_ATTACH_H

#include "sample/sampler.h"
#include "sample/sources/running.h"

/* It must not move, and lasts as long as the process of lapse's that made it. */
struct attachment {
    struct sampler sampler;
    uint32_t pid;
    task_ids old_children;               /* which are not sampled */
    struct process_account before, seen; /* at the start and at the last look */
    struct cpu_time of_new_children;     /* that it has waited for */
    uint64_t looked_ns;
};

/* `rate` may be 0 for the usual. `label` names the process in errors. */
bool attach_start(struct attachment *attachment, uint32_t pid, uint32_t rate, const char *label,
                  struct error *error);
/* Takes in samples until the descriptor is readable. */
void attach_work_until_readable(struct attachment *attachment, int descriptor);
/* Copies all that has been sampled so far into an empty profile. */
bool attach_read(struct attachment *attachment, struct profile *profile, struct error *error);

#endif
