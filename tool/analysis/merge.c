#include "analysis/merge.h"

#include "cli/output.h"
#include "profile/read.h"
#include "profile/write.h"
#include "text/quantity.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int spool_process(struct merge *merge, const struct profile *profile, uint32_t index)
{
    void *bytes;
    size_t size;
    struct snapshot snapshot = processes_snapshot(profile, index);
    snapshot.place = merge->spooled;
    int cause = profile_encode(profile, index, 1, &bytes, &size);
    if (cause == 0)
        cause = ARRAY_APPEND(merge->snapshots, snapshot)
                    ? posix_write_all(fileno(merge->spool), bytes, size)
                    : ENOMEM;
    merge->spooled += size;
    free(bytes);
    return cause;
}

bool merge_add(struct merge *merge, const struct profile *profile, const char *label,
               struct error *error)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, "adding %s", label);
    merge->spool = merge->spool ? merge->spool : output_open_draft(error);
    if (!merge->spool)
        return false;
    int cause = 0;
    for (uint32_t i = 0; cause == 0 && i < profile->processes.count; i++) {
        if (!processes_check_addable(&merge->first, profile, i, whole, error))
            return advise(error, "Their figures cannot be added. Merge each kind apart.");
        cause = spool_process(merge, profile, i);
    }
    return cause == 0 ||
           (cause == ENOMEM ? fail_for_memory(error) : output_refuse_draft(cause, error));
}

bool merge_skip(struct merge *merge, const char *path, struct error *error)
{
    char **copy = ARRAY_ADD(merge->skipped);
    return (copy && (*copy = strdup(path))) || fail_for_memory(error);
}

/* Only now is it known which process comes first, so that one is spooled again with the warnings.
 */
static int note_skipped_files(struct merge *merge)
{
    struct region_header header;
    struct profile first = {0};
    off_t place = (off_t)merge->snapshots.at[0].place;
    if (pread(fileno(merge->spool), &header, sizeof header, place) != sizeof header)
        return EIO;
    void *bytes = malloc(header.size);
    bool succeeded =
        bytes && pread(fileno(merge->spool), bytes, header.size, place) == (ssize_t)header.size &&
        profile_read(&first, bytes, header.size, &(struct reading){.keeps_timelines = true}) ==
            READ_OK;
    for (uint32_t i = 0; succeeded && i < merge->skipped.count; i++)
        succeeded = processes_note_skipped_file(&first, merge->skipped.at[i]);
    int cause = succeeded ? spool_process(merge, &first, 0) : ENOMEM;
    if (cause == 0)
        merge->snapshots.at[0] = merge->snapshots.at[--merge->snapshots.count];
    profile_free(&first);
    free(bytes);
    return cause;
}

static int copy_region(int to, int spool, uint64_t offset, uint32_t regions_after)
{
    static union {
        struct region_header header;
        char bytes[1 << 18];
    } piece;
    if (pread(spool, &piece, sizeof piece.header, (off_t)offset) != sizeof piece.header)
        return EIO;
    int cause = 0;
    for (uint64_t done = 0, size = piece.header.size, part; cause == 0 && done < size;
         done += part) {
        part = smaller_of(size - done, sizeof piece);
        if (pread(spool, &piece, part, (off_t)(offset + done)) != (ssize_t)part)
            return EIO;
        if (done == 0)
            piece.header.regions_after = regions_after;
        cause = posix_write_all(to, piece.bytes, part);
    }
    return cause;
}

static int write_regions(int descriptor, const void *subject)
{
    const struct merge *merge = subject;
    int cause = 0;
    for (uint32_t i = 0; cause == 0 && i < merge->snapshots.count; i++)
        cause = copy_region(descriptor, fileno(merge->spool), merge->snapshots.at[i].place,
                            merge->snapshots.count - 1 - i);
    return cause;
}

bool merge_save(struct merge *merge, const char *path, struct error *error)
{
    merge->snapshots.count = processes_keep_latest(merge->snapshots.at, merge->snapshots.count);
    int cause = merge->skipped.count > 0 ? note_skipped_files(merge) : 0;
    if (cause != 0)
        return cause == ENOMEM ? fail_for_memory(error) : output_refuse_draft(cause, error);
    if (merge->snapshots.count <= PROFILE_MOST_PROCESSES)
        return output_save_content((struct posix_content){write_regions, merge}, path, error);
    fail(error, "that makes %s processes, and a profile holds at most %s.",
         quantity_count(merge->snapshots.count).text, quantity_count(PROFILE_MOST_PROCESSES).text);
    return advise(error, "Merge them in several groups.");
}

void merge_free(struct merge *merge)
{
    if (merge->spool)
        fclose(merge->spool);
    free(merge->snapshots.at);
    for (uint32_t i = 0; i < merge->skipped.count; i++)
        free(merge->skipped.at[i]);
    free(merge->skipped.at);
}
