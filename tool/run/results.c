#include "run/results.h"

#include "cli/output.h"
#include "os/os.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static const char *slash_after(const char *folder)
{
    return folder[0] && folder[strlen(folder) - 1] == '/' ? "" : "/";
}

bool results_prepare(const char *folder, struct error *error)
{
    char path[PATH_MAX];
    if (!folder[0] || (size_t)snprintf(path, sizeof path, "%s%srun.lapse", folder,
                                       slash_after(folder)) >= sizeof path)
        return output_check(folder, error);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        struct stat entry;
        *slash = '\0';
        if (os_path_is_planted(path))
            return output_refuse_planted(path, error);
        /* Other ranks may be creating it at this moment. */
        if (stat(path, &entry) != 0 && mkdir(path, 0700) != 0 && errno != EEXIST) {
            fail(error, "cannot create the folder '%s': %s.", path, strerror(errno));
            return advise(error, "Give -o a folder that you can write to.");
        }
        *slash = '/';
    }
    return output_check(path, error);
}

void results_name_for(char path[PATH_MAX], const char *folder, struct launch launch, uint32_t pid)
{
    char kind[32] = "run";
    if (launch.has_rank)
        snprintf(kind, sizeof kind, "rank%u", launch.rank);
    snprintf(path, PATH_MAX, "%s%s%s-%u-%016" PRIx64 ".lapse", folder, slash_after(folder), kind,
             pid, os_random());
}

void results_name(char path[PATH_MAX], const char *folder, const struct profile *profile)
{
    results_name_for(path, folder, profile->processes.at[0].launch,
                     profile->processes.at[0].facts.pid);
}
