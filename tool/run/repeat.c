#include "run/repeat.h"

#include "os/os.h"
#include "run/input.h"
#include "run/results.h"
#include "source/members.h"
#include "text/quantity.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool keep_run(const struct repeat *repeat, struct run *run, struct error *error)
{
    char path[PATH_MAX];
    results_name(path, repeat->folder, &run->profile);
    return run_save(run, path, error);
}

static bool stop_on_request(uint32_t kept, struct error *error)
{
    fail(error, "the runs were interrupted.");
    return advise(error, "The last run was cut short, so it is not kept; %u before it %s.", kept,
                  kept == 1 ? "is" : "are");
}

/* Without the run that failed, the folder would look like that of a program that works. */
static bool stop_on_failure(const struct repeat *repeat, struct run *run, int usual_status,
                            struct error *error)
{
    if (!keep_run(repeat, run, error))
        return false;
    if (WIFSIGNALED(run->child.wait_status))
        fail(error, "a run was killed by signal %d.", WTERMSIG(run->child.wait_status));
    else
        fail(error, "a run ended with status %d, and the first with %d.", run->status,
             usual_status);
    return advise(error,
                  "It is kept in %s, so that the gate does not pass the rest. Mend the cause, "
                  "and empty that folder.",
                  repeat->folder);
}

static void tell_of_run(const struct repeat *repeat, uint32_t done, uint64_t ns)
{
    bool is_warm_up = done < repeat->warm_ups;
    fprintf(stderr, "lapse: %s %u of %u took %s\n", is_warm_up ? "warm-up" : "run",
            1 + (is_warm_up ? done : done - repeat->warm_ups),
            is_warm_up ? repeat->warm_ups : repeat->runs, quantity_time((double)ns).text);
}

/* Or a file of lapse's would get such a number, and its messages. The program finds them closed. */
static void fill_closed_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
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

static bool run_with_input(struct input *input, struct run *run, struct error *error)
{
    if (!input_start(input, error))
        return false;
    bool has_run = run_program(run, error);
    return input_stop(input, error) && has_run;
}

static bool run_series(const struct repeat *repeat, struct input *input, struct run *run,
                       struct error *error)
{
    int usual_status = 0;
    for (uint32_t done = 0, kept = 0; kept < repeat->runs; done++) {
        if (done > 0)
            run_reset(run);
        uint64_t start_ns = os_now_ns();
        if (!run_with_input(input, run, error))
            return false;
        usual_status = done == 0 ? run->status : usual_status;
        if (run->child.was_told_to_stop)
            return stop_on_request(kept, error);
        if (WIFSIGNALED(run->child.wait_status) || run->status != usual_status)
            return stop_on_failure(repeat, run, usual_status, error);
        tell_of_run(repeat, done, os_now_ns() - start_ns);
        if (done < repeat->warm_ups)
            continue;
        if (!keep_run(repeat, run, error))
            return false;
        kept++;
    }
    tell_of_older_runs(repeat);
    return true;
}

bool repeat_run(const struct repeat *repeat, struct run *run, struct error *error)
{
    struct input input;
    fill_closed_streams();
    bool succeeded =
        input_open(&input, run->command, error) && run_series(repeat, &input, run, error);
    input_close(&input);
    return succeeded;
}
