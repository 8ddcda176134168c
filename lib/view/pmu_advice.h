/* Why cycles cannot be counted, in words, for reports and for `lapse doctor`. */
#ifndef LAPSE_VIEW_PMU_ADVICE_H
#define LAPSE_VIEW_PMU_ADVICE_H

#include "os/pmu.h"

struct pmu_advice {
    const char *cause;
    const char *fix;
};

INTERNAL struct pmu_advice pmu_advice_for(uint32_t refusal);

#endif
