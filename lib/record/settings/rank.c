#include "record/settings/rank.h"

#include "os/os.h"

void rank_from_environment(struct launch *launch)
{
    /* Slurm's comes last: under mpirun in a Slurm job, it numbers the launcher's daemons. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMIX_RANK",
                                            "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = os_environment(variables[i]);
        const char *at = text;
        uint64_t rank = 0;
        for (; at && *at >= '0' && *at <= '9' && rank <= INT32_MAX; at++)
            rank = rank * 10 + (uint64_t)(*at - '0');
        if (at != text && *at == '\0' && rank <= INT32_MAX) {
            launch->rank = (uint32_t)rank;
            launch->has_rank = true;
            return;
        }
    }
}
