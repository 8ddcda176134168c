#include "analysis/waiting.h"

#include <stdlib.h>
#include <string.h>

const struct wait_words wait_words[WAIT_KINDS] = {
    [WAIT_LOCK] = {"lock", "(waiting for a lock)"},
    [WAIT_FILE] = {"file", "(waiting for a file)"},
    [WAIT_NETWORK] = {"network", "(waiting for the network)"},
    [WAIT_PIPE] = {"pipe", "(waiting for a pipe)"},
    [WAIT_SLEEP] = {"sleep", "(sleeping)"},
    [WAIT_CPU] = {"cpu", "(waiting for a CPU)"},
    [WAIT_LAPSE] = {"lapse", "(waiting for lapse)"},
    [WAIT_OTHER] = {"other", "(waiting in the kernel)"},
    [WAIT_CONDITION] = {"condition", "(waiting for a condition)"},
    [WAIT_EVENTS] = {"events", "(waiting for network or other events)"},
    [WAIT_CONNECTION] = {"connection", "(waiting for a network connection)"},
    [WAIT_THREAD] = {"thread", "(waiting for a thread)"},
    [WAIT_CHILD] = {"child", "(waiting for a child)"},
    [WAIT_TERMINAL] = {"terminal", "(waiting for the terminal)"},
    [WAIT_SIGNAL] = {"signal", "(waiting for a signal)"},
};

/* The library function that the program called, if there is one. */
static uint32_t find_entry_to_plumbing(const struct profile *profile,
                                       const struct profile_thread *thread, uint32_t step)
{
    uint32_t own = call_site_own_step(profile, thread, step);
    uint32_t entry = step;
    for (uint32_t at = step; at != own; at = thread->steps.at[at].from)
        entry = thread->steps.at[at].flags & STEP_INLINED ? entry : at;
    return entry;
}

static uint32_t kind_of_row(const struct profile *profile, uint32_t zone)
{
    const char *name = profile_zone_name(profile, zone).bytes;
    uint32_t kind = 0;
    while (kind < WAIT_KINDS && strcmp(name, wait_words[kind].row) != 0)
        kind++;
    return kind;
}

static bool add_waits_of_thread(struct waiting *waiting, const struct profile *profile,
                                const struct profile_thread *thread)
{
    uint32_t column = measure_column(&profile->processes.at[thread->process], WAIT_NAME);
    for (uint32_t i = 1; column != NO_INDEX && i < thread->steps.count; i++) {
        uint64_t ns = step_figures(thread, i)[column];
        struct site_sum found = {ns, .kind = ns ? kind_of_row(profile, thread->steps.at[i].zone)
                                                : WAIT_KINDS};
        if (found.kind == WAIT_KINDS)
            continue;
        uint32_t entry = find_entry_to_plumbing(profile, thread, thread->steps.at[i].from);
        found.site =
            call_site_of_step(profile, thread, found.kind == WAIT_LAPSE ? 0 : entry, CALLERS_NAMED);
        waiting->ns[found.kind] = saturating_sum(waiting->ns[found.kind], ns);
        if (!site_sums_add(&waiting->sites, found))
            return false;
    }
    return true;
}

bool waiting_find(struct waiting *waiting, const struct profile *profile)
{
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < profile->threads.count; i++) {
        const struct profile_thread *thread = &profile->threads.at[i];
        uint32_t cpu = measure_column(&profile->processes.at[thread->process], CPU_NAME);
        if (cpu != NO_INDEX)
            waiting->cpu_ns = saturating_sum(waiting->cpu_ns, profile_thread_sum(thread, cpu));
        succeeded = add_waits_of_thread(waiting, profile, thread);
    }
    site_sums_finish(&waiting->sites);
    return succeeded;
}
