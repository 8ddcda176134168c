#include "source/mapped.h"

#include "clock/clock.h"
#include "lapse.h"
#include "os/os.h"
#include "region/control.h"
#include "source/namespace.h"
#include "source/shrink_guard.h"
#include "symbols/namer.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *cause;
    const char *advice;
} read_failures[] = {
    [READ_EMPTY] = {"is empty", "Record it again with `lapse run -o FILE -- COMMAND`."},
    [READ_FOREIGN] = {"is not a lapse profile",
                      "Profiles come from `lapse run -o FILE`, lapse_save() or LAPSE_DIR. lapse "
                      "also reads callgrind, pprof and perf.data files, and folded stacks."},
    [READ_NEWER] = {"was written by a newer lapse",
                    "This is lapse " LAPSE_VERSION "; upgrade to read it."},
    [READ_TRUNCATED] = {"is truncated: it ends before the profile does",
                        "Copy it again, or record it again."},
    [READ_DAMAGED] = {"is damaged: its records do not fit together",
                      "Copy it again as binary data, or record it again."},
    [READ_ALTERED] = {"is damaged: its bytes do not match its checksum",
                      "Copy it again as binary data, or record it again."},
    [READ_NO_MEMORY] = {"cannot be read: out of memory",
                        "Give lapse more memory, or fewer profiles at once."},
    [READ_TOO_MANY_PROCESSES] = {"takes the profile past the limit of 250,000 processes",
                                 "Read fewer profiles at once."},
    [READ_TOO_MANY_THREADS] = {"takes the profile past the limit of 1,000,000 threads",
                               "Read fewer profiles at once, or record fewer threads."},
};

_Static_assert(PROFILE_MOST_PROCESSES == 250000 && PROFILE_MOST_THREADS == 1000000,
               "the messages state the limits");

/* What people take for a profile. */
static const struct {
    const char *start;
    const char *advice;
} foreign_files[] = {
    {ELFMAG,
     "It is a binary. `lapse hotspots` profiles a program, and `lapse ps` has the id of one "
     "that is running."},
    {"\x28\xb5\x2f\xfd", "It is compressed. Give it as <(zstd -dc FILE)."},
    {"\3757zXZ", "It is compressed. Give it as <(xz -dc FILE)."},
    {"PK\x03\x04", "It is an archive. Unpack it with unzip."},
    {"\xff\xfe", "It is UTF-16 text. Convert it with `iconv -f UTF-16 -t UTF-8`."},
    {"version https://git-lfs", "It is a Git LFS pointer. Fetch the file with `git lfs pull`."},
};

static bool explain_result(const struct mapped *mapped, enum read_result result,
                           struct error *error)
{
    if (result == READ_OK)
        return true;
    fail(error, "%s %s.", mapped->label, read_failures[result].cause);
    for (size_t i = 0; result == READ_FOREIGN && i < COUNT_OF(foreign_files); i++) {
        size_t length = strlen(foreign_files[i].start);
        if (mapped->size >= length && memcmp(mapped->bytes, foreign_files[i].start, length) == 0)
            return advise(error, "%s", foreign_files[i].advice);
    }
    return advise(error, "%s", read_failures[result].advice);
}

/* What is cut from the last page reads as zeros with no fault, so the size is checked too. */
static bool has_shrunk(const struct mapped *mapped)
{
    struct stat file;
    return shrink_guard_has_tripped(mapped->bytes) ||
           (fstat(mapped->descriptor, &file) == 0 && (size_t)file.st_size < mapped->size);
}

static bool judge_reading(const struct mapped *mapped, enum read_result result, struct error *error)
{
    if (!has_shrunk(mapped))
        return explain_result(mapped, result, error);
    fail(error, "%s was truncated while it was being read.", mapped->label);
    return advise(error, "Try again once nothing else copies over it or shortens it.");
}

static bool map_whole_file(struct mapped *mapped, struct error *error)
{
    if (mapped->size == 0)
        return explain_result(mapped, READ_EMPTY, error);
    mapped->bytes = shrink_guard_map(mapped->descriptor, mapped->size, PROT_READ);
    if (mapped->bytes)
        return judge_reading(mapped, profile_check_header(mapped->bytes, mapped->size), error);
    int cause = errno;
    fail(error, "cannot read %s: %s.", mapped->label, strerror(cause));
    return cause == ENOMEM && advise(error, "Give lapse more address space, as with `ulimit -v`.");
}

static bool is_being_written(const struct mapped *mapped)
{
    return mapped_header(mapped)->live != 0 && os_shared_is_in_use(mapped->descriptor);
}

bool mapped_open(struct mapped *mapped, const char *path, const char *label, struct error *error)
{
    struct plain_file input;
    return plain_file_open(&input, path, label, error) && mapped_take(mapped, &input, error);
}

bool mapped_take(struct mapped *mapped, const struct plain_file *input, struct error *error)
{
    *mapped = (struct mapped){.descriptor = input->descriptor, .size = (size_t)input->size};
    snprintf(mapped->label, sizeof mapped->label, "%s", input->label);
    if (!map_whole_file(mapped, error)) {
        mapped_close(mapped);
        return false;
    }
    if (is_being_written(mapped))
        mapped->writer_pid = namespace_find_writer(mapped_header(mapped));
    return true;
}

static uint64_t thread_cpu_ns(uint32_t pid_here, uint32_t tid)
{
    return os_other_thread_cpu_ns(pid_here, namespace_find_thread(pid_here, tid));
}

struct reading mapped_observe(const struct mapped *mapped)
{
    const struct region_header *header = mapped_header(mapped);
    struct reading reading = {.is_running = is_being_written(mapped),
                              .pid_here = mapped->writer_pid,
                              .thread_cpu_ns = thread_cpu_ns,
                              .name_code = namer_name_code};
    /* A writer on another host, through a network folder, has other clocks. */
    reading.knows_now = reading.is_running && header->facts.boot_id == os_boot_id() &&
                        clock_moment_from_outside(header->facts.clock, &reading.now);
    return reading;
}

bool mapped_guard(const struct mapped *mapped, enum read_result (*work)(void *context),
                  void *context, struct error *error)
{
    return judge_reading(mapped, work(context), error);
}

struct read_job {
    const struct mapped *mapped;
    struct profile *profile;
};

static enum read_result read_profile(void *context)
{
    const struct read_job *job = context;
    struct reading reading = mapped_observe(job->mapped);
    reading.keeps_timelines = true;
    return profile_read(job->profile, job->mapped->bytes, job->mapped->size, &reading);
}

bool mapped_read(const struct mapped *mapped, struct profile *profile, struct error *error)
{
    uint32_t processes_before = profile->processes.count;
    if (mapped_guard(mapped, read_profile, &(struct read_job){mapped, profile}, error))
        return true;
    profile_keep_processes(profile, processes_before);
    return false;
}

bool mapped_is_recording(const struct mapped *mapped)
{
    return (control_word_of(mapped->bytes) & CONTROL_RECORDING) != 0;
}

void *mapped_open_for_writing(const struct mapped *mapped, size_t size, struct error *error)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", mapped->descriptor);
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    void *bytes =
        descriptor < 0 ? NULL : shrink_guard_map(descriptor, size, PROT_READ | PROT_WRITE);
    if (!bytes)
        fail(error, "cannot control %s: %s.", mapped->label, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return bytes;
}

bool mapped_finish_writing(const struct mapped *mapped, void *bytes, struct error *error)
{
    shrink_guard_unmap(bytes);
    return judge_reading(mapped, READ_OK, error);
}

void mapped_close(struct mapped *mapped)
{
    if (mapped->bytes)
        shrink_guard_unmap(mapped->bytes);
    close(mapped->descriptor);
    mapped->bytes = NULL;
    mapped->descriptor = -1;
}
