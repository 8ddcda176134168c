/* The part of a report that tells where a sampled run waited, and for which locks. */
#include "analysis/waiting.h"
#include "cli/command.h"
#include "formats/json.h"
#include "formats/report_parts.h"
#include "view/locks.h"

#include <stdlib.h>
#include <string.h>

enum { SITES_OF_A_KIND = 3, MOST_LOCKS = 5, SHORTEST_WAIT_NS = 20000000 };

struct listed_lock {
    const struct profile_process *process;
    const struct profile_lock *whole;
};

typedef ARRAY_OF(struct listed_lock) lock_list;

static bool shows_waiting(const struct report *report)
{
    return find_choice("wait|wall|lock|held", report->whole.summary.measure.name, &(uint32_t){0});
}

static void print_words(FILE *to, struct lock_words words)
{
    safe_text_print(to, text_of_string(words.text));
}

static void print_time(FILE *to, uint64_t ns)
{
    struct quantity time = quantity_time((double)ns);
    fprintf(to, "%*s%s  ", 9 - quantity_width(time.text), "", time.text);
}

/* Every run waits a little for a CPU, and nearly every server has idle threads. */
static bool is_worth_telling(const struct waiting *waiting, const struct profile *profile)
{
    uint64_t held_up_ns = waiting->ns[WAIT_CPU] / 5;
    uint64_t elapsed_ns = ticks_since(profile_elapsed_ns(profile), waiting->ns[WAIT_LAPSE]);
    for (size_t kind = 0; kind < FIRST_IDLE_WAIT; kind++)
        held_up_ns = saturating_sum(held_up_ns,
                                    kind == WAIT_CPU || kind == WAIT_LAPSE ? 0 : waiting->ns[kind]);
    return held_up_ns > larger_of(waiting->cpu_ns / 5, SHORTEST_WAIT_NS) ||
           (waiting->cpu_ns < elapsed_ns / 2 && elapsed_ns > 5 * (uint64_t)SHORTEST_WAIT_NS);
}

static void print_sites(FILE *to, const struct report *report, const struct waiting *waiting,
                        bool are_idle, uint64_t least_ns)
{
    bool has_heading = false;
    for (uint32_t i = 0, rank = 0; i < waiting->sites.list.count; i++) {
        const struct site_sum *site = &waiting->sites.list.at[i];
        rank = i > 0 && site->kind == site[-1].kind ? rank + 1 : 0;
        if ((site->kind >= FIRST_IDLE_WAIT) != are_idle || rank >= SITES_OF_A_KIND ||
            site->figure < larger_of(least_ns, waiting->ns[site->kind] / 20))
            continue;
        if (!has_heading)
            fputs(are_idle ? "\nidle, waiting for work or for others to finish:\n"
                           : "\nwhere threads were held up:\n",
                  to);
        has_heading = true;
        const char *row = wait_words[site->kind].row;
        print_time(to, site->figure);
        fprintf(to, "%.*s%s", (int)strlen(row) - 2, row + 1,
                site->kind == WAIT_LAPSE ? "" : " in ");
        if (site->kind != WAIT_LAPSE)
            print_words(to, lock_words_for_site(report->profile, site->site));
        fputc('\n', to);
    }
}

static void print_waits(FILE *to, const struct report *report, const struct waiting *waiting)
{
    uint64_t all_ns = 0;
    uint64_t least_ns = profile_elapsed_ns(report->profile) / 50;
    for (size_t kind = 0; kind < WAIT_KINDS; kind++)
        all_ns = saturating_sum(all_ns, waiting->ns[kind]);
    /* Idle threads beside a busy one do not make a run slow. */
    bool mostly_waited =
        all_ns > waiting->cpu_ns && waiting->cpu_ns < profile_elapsed_ns(report->profile) / 2;
    fprintf(to, "\n%s waited for %s, and ran for %s.\n",
            mostly_waited ? "The run mostly waited: its threads" : "The run's threads",
            quantity_time((double)all_ns).text, quantity_time((double)waiting->cpu_ns).text);
    print_sites(to, report, waiting, false, least_ns);
    print_sites(to, report, waiting, true, least_ns);
}

static int longest_waited_first(const void *left, const void *right)
{
    const struct listed_lock *a = left;
    const struct listed_lock *b = right;
    return a->whole->ns != b->whole->ns ? compare_numbers(b->whole->ns, a->whole->ns)
                                        : compare_numbers(a->whole->address, b->whole->address);
}

static bool list_locks(lock_list *locks, const struct profile *profile)
{
    for (uint32_t at = 0; at < profile->processes.count; at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->locks.count; i++)
            if (process->locks.at[i].role == LOCK_WHOLE &&
                !ARRAY_APPEND(*locks, (struct listed_lock){process, &process->locks.at[i]}))
                return false;
    }
    ARRAY_SORT(*locks, longest_waited_first);
    return true;
}

/* The lock's next waiter or holder after this one, or NULL. */
static const struct profile_lock *next_part(struct listed_lock lock,
                                            const struct profile_lock *part)
{
    const struct profile_lock *end = lock.process->locks.at + lock.process->locks.count;
    return ++part < end && (part->role == LOCK_WAITER || part->role == LOCK_HOLDER) ? part : NULL;
}

static void print_lock(FILE *to, const struct report *report, struct listed_lock lock)
{
    uint32_t printed[LOCK_ROLES] = {0};
    print_time(to, lock.whole->ns);
    print_words(to, lock_words_for_name(report->profile, lock.whole));
    if (report->profile->processes.count > 1)
        fprintf(to, " of process %u", lock.process->facts.pid);
    fputc('\n', to);
    for (const struct profile_lock *part = lock.whole; (part = next_part(lock, part));) {
        if (part->ns < lock.whole->ns / 20 || printed[part->role]++ >= SITES_OF_A_KIND)
            continue;
        fprintf(to, "%17s  %s", quantity_share((double)part->ns, (double)lock.whole->ns).text,
                part->role == LOCK_WAITER ? "waited in " : "held in ");
        print_words(to, lock_words_for_site(report->profile, part->site));
        fputc('\n', to);
    }
}

bool waits_write(FILE *to, const struct report *report)
{
    const struct profile *profile = report->profile;
    struct waiting waiting = {0};
    lock_list locks = {NULL, 0, 0};
    if (!shows_waiting(report) && strcmp(report->whole.summary.measure.name, CPU_NAME) != 0)
        return true;
    bool succeeded = waiting_find(&waiting, profile) && list_locks(&locks, profile);
    if (succeeded && waiting.sites.list.count > 0 &&
        (shows_waiting(report) || is_worth_telling(&waiting, profile)))
        print_waits(to, report, &waiting);
    uint64_t least_ns =
        shows_waiting(report) ? 0 : larger_of(profile_elapsed_ns(profile) / 50, SHORTEST_WAIT_NS);
    for (uint32_t i = 0;
         succeeded && i < smaller_of(locks.count, MOST_LOCKS) && locks.at[i].whole->ns > least_ns;
         i++) {
        fputs(i == 0 ? "\nthe locks that threads waited for longest:\n" : "", to);
        print_lock(to, report, locks.at[i]);
    }
    free(waiting.sites.list.at);
    free(locks.at);
    return succeeded;
}

static void write_site(struct json *json, const struct profile *profile, struct call_site site)
{
    json_open_array(json, "functions");
    for (size_t i = 0; i < CALLERS_NAMED && site.zones[i] != NO_INDEX; i++)
        json_text(json, NULL, profile_zone_name(profile, site.zones[i]));
    json_close_array(json);
}

static void write_identity(struct json *json, const struct profile *profile,
                           const struct profile_process *process, const struct profile_lock *lock)
{
    json_string(json, "name", lock->name == NO_INDEX ? NULL : profile->texts.at[lock->name].bytes);
    json_figure(json, "address", lock->address ? lock->address : NO_FIGURE);
    json_number(json, "pid", process->facts.pid);
    json_number(json, "time", lock->ns);
}

static void write_parts(struct json *json, const struct profile *profile, struct listed_lock lock,
                        enum lock_role role)
{
    json_open_array(json, role == LOCK_WAITER ? "waiters" : "holders");
    for (const struct profile_lock *part = lock.whole; (part = next_part(lock, part));) {
        if (part->role != role)
            continue;
        json_open_object(json, NULL);
        json_number(json, "time", part->ns);
        write_site(json, profile, part->site);
        json_close_object(json);
    }
    json_close_array(json);
}

static void write_deadlocked(struct json *json, const struct profile *profile)
{
    for (uint32_t at = 0; json_next_value(json, "deadlocked", at, profile->processes.count); at++) {
        const struct profile_process *process = &profile->processes.at[at];
        for (uint32_t i = 0; i < process->locks.count; i++) {
            const struct profile_lock *wait = &process->locks.at[i];
            if (wait->role != LOCK_DEADLOCKED)
                continue;
            json_open_object(json, NULL);
            write_identity(json, profile, process, wait);
            json_number(json, "tid", wait->tid);
            json_number(json, "holder_tid", wait->holder_tid);
            write_site(json, profile, wait->site);
            json_close_object(json);
        }
    }
}

void waits_write_json(struct json *json, const struct report *report)
{
    const struct profile *profile = report->profile;
    struct waiting waiting = {0};
    lock_list locks = {NULL, 0, 0};
    if (measure_column(profile->processes.at, WAIT_NAME) == NO_INDEX) {
        json_null(json, "waits");
        json_null(json, "locks");
        json_null(json, "deadlocked");
        return;
    }
    json->failed |= !waiting_find(&waiting, profile) || !list_locks(&locks, profile);
    for (uint32_t i = 0; json_next_object(json, "waits", i, waiting.sites.list.count); i++) {
        json_string(json, "for", wait_words[waiting.sites.list.at[i].kind].key);
        json_boolean(json, "idle", waiting.sites.list.at[i].kind >= FIRST_IDLE_WAIT);
        json_number(json, "time", waiting.sites.list.at[i].figure);
        write_site(json, profile, waiting.sites.list.at[i].site);
    }
    for (uint32_t i = 0; json_next_object(json, "locks", i, locks.count); i++) {
        write_identity(json, profile, locks.at[i].process, locks.at[i].whole);
        write_parts(json, profile, locks.at[i], LOCK_WAITER);
        write_parts(json, profile, locks.at[i], LOCK_HOLDER);
    }
    write_deadlocked(json, profile);
    free(waiting.sites.list.at);
    free(locks.at);
}
