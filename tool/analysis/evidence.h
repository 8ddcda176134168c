/* Whether a run's figures are of all its work, as the gate needs them to be. */
#ifndef LAPSE_ANALYSIS_EVIDENCE_H
#define LAPSE_ANALYSIS_EVIDENCE_H

#include "view/notices.h"

/* How the processes of one run ended. All but the first two fields count processes. */
struct run_end {
    uint32_t signal;    /* that killed one of them */
    uint32_t exit_code; /* the highest */
    uint32_t killed;
    uint32_t running;
    uint32_t unseen; /* gone without a word, as after a crash, _exit or exec */
    uint32_t with_exit_code;
    uint32_t failed; /* exited with a status other than 0 */
    uint32_t paused;
};

/* Of the profile's processes from `first` on. */
struct run_end evidence_of_end(const struct profile *profile, uint32_t first);
/* Whether a warning of this code means that the figures may lack a part of the work. */
bool evidence_is_spoilt_by(const char *code);
/* Whether a sampled run can be judged even so. */
bool evidence_of_samples_survives(const struct notice *warning, const struct profile *profile);
/* Whether it casts doubt only on what the clock measured. */
bool evidence_is_about_clock(const char *code);

#endif
