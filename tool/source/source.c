#include "source/source.h"

#include "analysis/processes.h"
#include "cli/overwrite.h"
#include "os/os.h"
#include "profile/subtract.h"
#include "source/members.h"
#include "source/process.h"
#include "source/traced.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A number is a process, unless there is a file of that name. */
static bool is_process(const char *source, uint32_t *pid)
{
    return process_parse_id(source, pid) && access(source, F_OK) != 0;
}

static bool read_file(const char *source, const struct source_options *options,
                      struct profile *profile, struct error *error)
{
    struct mapped mapped;
    struct plain_file input;
    uint32_t pid;
    bool is_file = !is_process(source, &pid);
    overwrite_spare(source);
    if (is_file && !plain_file_open(&input, source, source, error))
        return false;
    if (is_file && traced_is_at(&input))
        return traced_read(&input, options, profile, error);
    const struct importer *importer = is_file ? importer_of(&input) : NULL;
    if (importer)
        return importer_read(importer, &input, options, profile, error);
    if (!(is_file ? mapped_take(&mapped, &input, error) : process_open(&mapped, pid, error)))
        return false;
    bool succeeded = mapped_read(&mapped, profile, error);
    mapped_close(&mapped);
    return succeeded;
}

bool source_choose_measure(const char *source, struct source_options options,
                           struct profile *profile, struct error *error)
{
    char names[sizeof error->advice] = "";
    snprintf(profile->event, sizeof profile->event, "%s", options.event ? options.event : "");
    profile->shows_inlined = options.shows_inlined;
    const struct profile_process *process = profile->processes.at;
    if (!options.event || profile->processes.count == 0 ||
        measure_column(process, options.event) != NO_INDEX)
        return true;
    for (uint32_t i = 0; i < process->measures.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), " %s",
                 process->measures.at[i].name);
    fail(error, "%s has no event '%s'.", source, options.event);
    return advise(error, "Its events are:%s.", names);
}

/* A server reads its folder again and again, so each cause is told once. */
void source_tell_of_skipped_file(const struct error *error)
{
    static struct index_map told;
    struct error note;
    uint32_t *slot = index_map_slot(&told, hash_bytes(0, error->cause, strlen(error->cause)));
    if (slot && *slot != NO_INDEX)
        return;
    if (slot)
        *slot = 0;
    fail(&note, "warning: %s It is skipped.", error->cause);
    error_print(&note);
}

bool source_refuse_unreadable_folder(const char *folder, struct error *error)
{
    const struct error last = *error;
    fail(error, "no file in %s can be read.", folder);
    return advise(error, "%s", last.advice);
}

/* If not, it failed because the files together are too much. */
static bool is_bad_by_itself(const char *file, const struct source_options *options)
{
    struct profile alone = {0};
    struct source_options untraced = *options;
    untraced.trace = NULL;
    bool is_bad = !read_file(file, &untraced, &alone, &(struct error){0});
    profile_free(&alone);
    return is_bad;
}

static void spare_text(const struct profile *profile, uint32_t text)
{
    if (text != NO_INDEX)
        overwrite_spare(profile->texts.at[text].bytes);
}

/* Names and listings are read from these, now or by a later command. */
static void spare_sources_and_binaries(const struct profile *profile)
{
    struct profile_zone last = {.file = NO_INDEX, .module = NO_INDEX};
    for (uint32_t i = 0; i < profile->zones.count; last = profile->zones.at[i++]) {
        if (profile->zones.at[i].file != last.file)
            spare_text(profile, profile->zones.at[i].file);
        if (profile->zones.at[i].module != last.module)
            spare_text(profile, profile->zones.at[i].module);
    }
}

/* Skips the files that cannot be read, and counts them in `unread`. */
static bool read_files(const struct source_members *files, const struct source_options *options,
                       struct profile *profile, uint32_t *unread, struct error *error)
{
    ARRAY_OF(const char *) skipped = {NULL, 0, 0};
    bool succeeded = true;
    for (uint32_t i = 0; succeeded && i < files->count; i++) {
        uint32_t before = profile->processes.count;
        if (read_file(files->at[i], options, profile, error))
            continue;
        profile_keep_processes(profile, before);
        succeeded = is_bad_by_itself(files->at[i], options) &&
                    (ARRAY_APPEND(skipped, files->at[i]) || fail_for_memory(error));
        if (succeeded)
            source_tell_of_skipped_file(error);
    }
    bool has_any = profile->processes.count > 0;
    if (succeeded && has_any && files->count > 1)
        succeeded = processes_count_once(profile) || fail_for_memory(error);
    for (uint32_t i = 0; succeeded && has_any && i < skipped.count; i++)
        succeeded = processes_note_skipped_file(profile, skipped.at[i]) || fail_for_memory(error);
    *unread = skipped.count;
    free(skipped.at);
    return succeeded;
}

bool source_read_folder(const char *folder, struct profile *profile, uint32_t *unread,
                        struct error *error)
{
    struct source_members files = {0};
    *unread = 0;
    bool succeeded = source_list_profiles(folder, &files, error) &&
                     read_files(&files, &(struct source_options){0}, profile, unread, error);
    spare_sources_and_binaries(profile);
    source_members_free(&files);
    return succeeded;
}

bool source_open_if_live(const char *source, struct mapped *mapped, struct error *error)
{
    uint32_t pid;
    mapped->bytes = NULL;
    if (is_process(source, &pid) && !process_open(mapped, pid, error))
        return false;
    /* Only a plain file can be live. What is wrong with one is told when it is read. */
    if (!mapped->bytes && plain_file_is_at(source))
        mapped_open(mapped, source, source, &(struct error){0});
    if (mapped->bytes && !mapped_observe(mapped).is_running)
        mapped_close(mapped);
    return true;
}

bool source_open_if_sampled(const char *source, uint32_t rate, struct sampled *sampled,
                            struct error *error)
{
    uint32_t pid;
    *sampled = (struct sampled){0};
    if (is_process(source, &pid) && process_lacks_profile(pid))
        return sampled_open(sampled, pid, rate, error);
    if (rate == 0)
        return true;
    /* What keeps it from being read matters more. */
    struct mapped mapped;
    if (!source_open_if_live(source, &mapped, error))
        return false;
    if (mapped.bytes)
        mapped_close(&mapped);
    fail(error, "--rate is for a running process that has no profile, and %s is not one.", source);
    return advise(error, "Leave it out.");
}

/* Watches a live profile for the stretch, or until its process ends. */
static bool watch_zones(const char *source, struct source_options options, struct profile *profile,
                        struct error *error)
{
    enum { LOOK_EVERY_NS = 50000000 };
    struct mapped mapped;
    struct profile earlier = {0};
    if (!source_open_if_live(source, &mapped, error))
        return false;
    if (!mapped.bytes) {
        fail(error, "--for watches one running process, and %s is not one.", source);
        return advise(error, "Give a process id from `lapse ps`, or leave out --for.");
    }
    bool succeeded = mapped_read(&mapped, &earlier, error) &&
                     source_choose_measure(source, options, &earlier, error);
    uint64_t end_ns = os_now_ns() + options.stretch_ns;
    for (uint64_t left; succeeded && (left = ticks_since(end_ns, os_now_ns())) > 0 &&
                        os_shared_is_in_use(mapped.descriptor);)
        os_sleep_ns(smaller_of(left, LOOK_EVERY_NS));
    succeeded = succeeded && mapped_read(&mapped, profile, error) &&
                source_choose_measure(source, options, profile, error);
    if (succeeded)
        profile_subtract(profile, &earlier);
    profile_free(&earlier);
    mapped_close(&mapped);
    return succeeded;
}

static bool read_as_it_is(const char *source, struct source_options options,
                          struct profile *profile, struct error *error)
{
    struct source_members files = {0};
    struct process_kind first = {0};
    char label[PATH_MAX];
    uint32_t unread = 0;
    bool succeeded = source_list(source, &files, error) &&
                     (files.count == 1 ? read_file(files.at[0], &options, profile, error)
                                       : read_files(&files, &options, profile, &unread, error)) &&
                     (unread < files.count || source_refuse_unreadable_folder(source, error)) &&
                     source_choose_measure(source, options, profile, error);
    spare_sources_and_binaries(profile);
    snprintf(label, sizeof label, "%s%s", files.count > 1 ? "the folder " : "", source);
    /* A merged file may have a measure for only some of its processes. */
    bool may_be_mixed = files.count > 1 || options.event;
    for (uint32_t i = 0; succeeded && may_be_mixed && i < profile->processes.count; i++)
        succeeded =
            processes_check_addable(&first, profile, i, label, error) ||
            advise(error, "Their figures cannot be added. Keep each kind in a folder of its own.");
    source_members_free(&files);
    return succeeded && (!options.trace || trace_attach(options.trace, profile, error));
}

static bool read_samples(struct sampled *sampled, uint64_t stretch_ns, struct profile *profile,
                         struct error *error)
{
    enum { USUAL_STRETCH_S = 2 };
    if (stretch_ns == 0 && sampled->is_of_run)
        return sampled_read(sampled, profile, error);
    if (stretch_ns == 0) {
        struct error note;
        fail(&note, "%s has no profile, so it is sampled for %d s.",
             process_label(sampled->pid).text, USUAL_STRETCH_S);
        advise(&note, "`lapse report` and `lapse save` take --for to say how long.");
        error_print(&note);
        stretch_ns = USUAL_STRETCH_S * NS_PER_SECOND;
    }
    return sampled_watch(sampled, stretch_ns, profile, error);
}

bool source_read(const char *source, struct source_options options, struct profile *profile,
                 struct error *error)
{
    struct sampled sampled;
    bool succeeded = source_open_if_sampled(source, options.rate, &sampled, error);
    if (succeeded && sampled.pid == 0)
        return (options.stretch_ns ? watch_zones : read_as_it_is)(source, options, profile, error);
    succeeded = succeeded && read_samples(&sampled, options.stretch_ns, profile, error) &&
                source_choose_measure(source, options, profile, error);
    spare_sources_and_binaries(profile);
    sampled_close(&sampled);
    return succeeded;
}
