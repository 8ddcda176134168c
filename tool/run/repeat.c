#include "run/repeat.h"

#include "os/os.h"
#include "run/results.h"
#include "source/members.h"
#include "text/quantity.h"

#include <sys/wait.h>
#include <unistd.h>

static bool stop_early(const struct run *run, uint32_t kept, int usual_status, struct error *error)
{
    if (run->child.was_told_to_stop)
        fail(error, "the runs were interrupted.");
    else if (WIFSIGNALED(run->child.wait_status))
        fail(error, "a run was killed by signal %d.", WTERMSIG(run->child.wait_status));
    else
        fail(error, "a run ended with status %d, and the first with %d.", run->status,
             usual_status);
    return advise(error,
                  "That run did other work than the rest, so it is not kept; %u before it %s.",
                  kept, kept == 1 ? "is" : "are");
}

/* Runs of older code that lie in the folder would be compared too. */
static void tell_of_older_runs(const struct repeat *repeat)
{
    struct source_members files = {0};
    struct error ignored;
    if (source_list_profiles(repeat->folder, &files, &ignored) && files.count > repeat->runs)
        fprintf(stderr, "lapse: with those that it had before, the folder now holds %u runs\n",
                files.count);
    source_members_free(&files);
}

bool repeat_run(const struct repeat *repeat, struct run *run, struct error *error)
{
    const off_t start_of_input = lseek(STDIN_FILENO, 0, SEEK_CUR);
    int usual_status = 0;
    uint32_t kept = 0;
    for (uint32_t done = 0; kept < repeat->runs; done++) {
        char path[PATH_MAX];
        bool is_warm_up = done < repeat->warm_ups;
        if (done > 0) {
            run_reset(run);
            lseek(STDIN_FILENO, start_of_input, SEEK_SET);
        }
        uint64_t start_ns = os_now_ns();
        if (!run_program(run, error))
            return false;
        usual_status = done == 0 ? run->status : usual_status;
        if (run->child.was_told_to_stop || WIFSIGNALED(run->child.wait_status) ||
            run->status != usual_status)
            return stop_early(run, kept, usual_status, error);
        fprintf(stderr, "lapse: %s %u of %u took %s\n", is_warm_up ? "warm-up" : "run",
                1 + (is_warm_up ? done : kept), is_warm_up ? repeat->warm_ups : repeat->runs,
                quantity_time((double)(os_now_ns() - start_ns)).text);
        if (is_warm_up)
            continue;
        results_name(path, repeat->folder, &run->profile);
        if (!run_save(run, path, error))
            return false;
        kept++;
    }
    tell_of_older_runs(repeat);
    return true;
}
