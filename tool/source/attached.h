/*
 * Samples a running process from a child of lapse's, which reads the samples as they come however
 * long a screen or a server keeps lapse itself. The child ends with lapse.
 */
#ifndef LAPSE_SOURCE_ATTACHED_H
#define LAPSE_SOURCE_ATTACHED_H

#include "cli/error.h"
#include "source/sampled_run.h"

struct attached {
    int child;
    int socket;
    int process; /* a descriptor that becomes readable at its end */
};

/* `label` names the process in errors. On failure there is nothing to close. */
bool attached_open(struct attached *attached, uint32_t pid, uint32_t rate, const char *label,
                   struct error *error);
bool attached_has_ended(const struct attached *attached);
/* Replaces `latest` with all that has been sampled so far. */
bool attached_fetch(const struct attached *attached, struct encoded_profile *latest,
                    struct error *error);
void attached_close(struct attached *attached);

#endif
