#include "source/mapped.h"

#include "clock/clock.h"
#include "lapse.h"
#include "os/os.h"
#include "region/control.h"
#include "symbols/namer.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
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
                      "Profiles come from `lapse run -o FILE`, lapse_save() or LAPSE_DIR."},
    [READ_NEWER] = {"was written by a newer lapse",
                    "This is lapse " LAPSE_VERSION "; upgrade to read it."},
    [READ_TRUNCATED] = {"is truncated: it ends before the profile does",
                        "Copy it again, or record it again."},
    [READ_DAMAGED] = {"is damaged: its records do not fit together",
                      "Copy it again as binary data, or record it again."},
};

static bool explain_result(const struct mapped *mapped, enum read_result result,
                           struct error *error)
{
    if (result == READ_OK)
        return true;
    if (result == READ_NO_MEMORY)
        return fail_for_memory(error);
    fail(error, "%s %s.", mapped->label, read_failures[result].cause);
    return advise(error, "%s", read_failures[result].advice);
}

static bool map_whole_file(struct mapped *mapped, struct error *error)
{
    struct stat file;
    if (fstat(mapped->descriptor, &file) != 0 || !S_ISREG(file.st_mode)) {
        fail(error, "%s is not a regular file.", mapped->label);
        return advise(error, "Copy the profile to a file first.");
    }
    mapped->size = (size_t)file.st_size;
    if (mapped->size == 0)
        return explain_result(mapped, READ_EMPTY, error);
    void *bytes = mmap(NULL, mapped->size, PROT_READ, MAP_SHARED, mapped->descriptor, 0);
    if (bytes == MAP_FAILED)
        return fail(error, "cannot read %s: %s.", mapped->label, strerror(errno));
    mapped->bytes = bytes;
    return explain_result(mapped, profile_check_header(bytes, mapped->size), error);
}

bool mapped_open(struct mapped *mapped, const char *path, const char *label, struct error *error)
{
    *mapped = (struct mapped){.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    int cause = errno;
    snprintf(mapped->label, sizeof mapped->label, "%s", label);
    if (mapped->descriptor < 0 && cause == ENOENT) {
        fail(error, "%s is missing: no such file or folder.", label);
        return advise(error,
                      "Check the path, or record a profile with `lapse run -o FILE -- COMMAND`.");
    }
    if (mapped->descriptor < 0) {
        fail(error, "cannot open %s: %s.", label, strerror(cause));
        return cause == EACCES && advise(error, "A profile is readable by its owner only.");
    }
    if (map_whole_file(mapped, error))
        return true;
    mapped_close(mapped);
    return false;
}

struct reading mapped_observe(const struct mapped *mapped)
{
    const struct region_header *header = mapped_header(mapped);
    struct reading reading = {.is_running =
                                  header->live != 0 && os_shared_is_in_use(mapped->descriptor),
                              .name_code = namer_name_code};
    /* A writer on another host, through a network folder, has other clocks. */
    reading.knows_now = reading.is_running && header->facts.boot_id == os_boot_id() &&
                        clock_moment_from_outside(header->facts.clock, &reading.now);
    return reading;
}

static sigjmp_buf before_reading;

static void on_vanished_page(int signal)
{
    siglongjmp(before_reading, signal);
}

bool mapped_guard(const struct mapped *mapped, enum read_result (*work)(void *context),
                  void *context, struct error *error)
{
    struct sigaction guard = {.sa_handler = on_vanished_page};
    struct sigaction previous;
    volatile enum read_result result = READ_TRUNCATED;
    sigaction(SIGBUS, &guard, &previous);
    if (sigsetjmp(before_reading, true) == 0)
        result = work(context);
    sigaction(SIGBUS, &previous, NULL);
    return explain_result(mapped, result, error);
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
    void *bytes = descriptor < 0
                      ? MAP_FAILED
                      : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED)
        fail(error, "cannot control %s: %s.", mapped->label, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void mapped_close(struct mapped *mapped)
{
    if (mapped->bytes)
        munmap((void *)mapped->bytes, mapped->size);
    close(mapped->descriptor);
    mapped->bytes = NULL;
    mapped->descriptor = -1;
}
