#include "cli/overwrite.h"

#include "os/os.h"
#include "profile/containers.h"
#include "region/layout.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum content { CONTENT_NONE, CONTENT_PROFILE, CONTENT_RECORDING, CONTENT_BINARY, CONTENT_OTHER };

struct output {
    char path[PATH_MAX];
    struct stat file; /* zero if there is none yet */
    enum content content;
    int events;           /* of inotify, while the program runs; or -1 */
    char input[PATH_MAX]; /* what it would replace, in words; empty if nothing */
};

static ARRAY_OF(struct output) outputs;

/* A device or a pipe has no content to lose, and is never opened. */
static enum content look_inside(const char *path, struct stat *file)
{
    char start[sizeof REGION_MAGIC] = "";
    if (stat(path, file) != 0 || !S_ISREG(file->st_mode)) {
        *file = (struct stat){0};
        return CONTENT_NONE;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return CONTENT_OTHER;
    enum content content = CONTENT_OTHER;
    if (read(descriptor, start, sizeof start) > 0 && memcmp(start, ELFMAG, SELFMAG) == 0)
        content = CONTENT_BINARY;
    else if (memcmp(start, REGION_MAGIC, sizeof(region_u64)) == 0)
        content = os_shared_is_in_use(descriptor) ? CONTENT_RECORDING : CONTENT_PROFILE;
    close(descriptor);
    return content;
}

static void forbid(struct output *output, const char *input, const char *reason)
{
    if (!output->input[0])
        snprintf(output->input, sizeof output->input, "%s%s", input, reason);
}

bool overwrite_add_output(const char *path, const char *target, struct error *error)
{
    struct output *output = ARRAY_ADD(outputs);
    if (!output)
        return fail_for_memory(error);
    *output = (struct output){.events = -1};
    snprintf(output->path, sizeof output->path, "%s", path);
    output->content = look_inside(target, &output->file);
    /* The loader and libdw open libraries and debug files that lapse never hears of. */
    if (output->content == CONTENT_BINARY)
        forbid(output, "a binary", "");
    if (output->content == CONTENT_RECORDING)
        forbid(output, "a profile that is being recorded", "");
    return overwrite_check(path, error);
}

static void spare_file(const struct stat *file, const char *label)
{
    for (uint32_t i = 0; i < outputs.count; i++) {
        struct output *output = &outputs.at[i];
        if (output->content != CONTENT_NONE && output->file.st_dev == file->st_dev &&
            output->file.st_ino == file->st_ino)
            forbid(output, label, ", which this command uses");
    }
}

void overwrite_spare(const char *input)
{
    struct stat file;
    if (outputs.count > 0 && stat(input, &file) == 0)
        spare_file(&file, input);
}

void overwrite_spare_open(int descriptor, const char *label)
{
    struct stat file;
    if (outputs.count > 0 && fstat(descriptor, &file) == 0)
        spare_file(&file, label);
}

void overwrite_tie_to_profile(const char *path, const char *profile)
{
    struct stat file;
    if (stat(profile, &file) == 0)
        utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, file.st_mtim}, 0);
}

static bool is_tied_to_profile(const struct output *output)
{
    for (uint32_t i = 0; i < outputs.count; i++)
        if (outputs.at[i].content == CONTENT_PROFILE &&
            outputs.at[i].file.st_mtim.tv_sec == output->file.st_mtim.tv_sec &&
            outputs.at[i].file.st_mtim.tv_nsec == output->file.st_mtim.tv_nsec)
            return true;
    return false;
}

/* inotify does not say who opened a file, and people read the last results while they wait. */
void overwrite_start_watching(void)
{
    for (uint32_t i = 0; i < outputs.count; i++) {
        struct output *output = &outputs.at[i];
        if (output->content != CONTENT_OTHER || is_tied_to_profile(output))
            continue;
        output->events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
        inotify_add_watch(output->events, output->path, IN_OPEN | IN_ACCESS | IN_ONESHOT);
    }
}

static bool was_opened(const struct output *output)
{
    struct inotify_event event;
    return read(output->events, &event, sizeof event) == sizeof event &&
           (event.mask & (IN_OPEN | IN_ACCESS));
}

void overwrite_stop_watching(void)
{
    for (uint32_t i = 0; i < outputs.count; i++) {
        struct output *output = &outputs.at[i];
        if (output->events >= 0) {
            if (was_opened(output))
                forbid(output, "a file that was opened while the program ran", "");
            close(output->events);
            output->events = -1;
        }
        ino_t before = output->file.st_ino;
        output->content = look_inside(output->path, &output->file);
        if (output->file.st_ino != before && output->content != CONTENT_NONE &&
            output->content != CONTENT_PROFILE)
            forbid(output, "a file that was written while the program ran", "");
    }
}

bool overwrite_check(const char *path, struct error *error)
{
    for (uint32_t i = 0; i < outputs.count; i++) {
        const struct output *output = &outputs.at[i];
        if (output->input[0] && (!path || strcmp(path, output->path) == 0)) {
            fail(error, "saving '%s' would replace %s.", output->path, output->input);
            return advise(error, "Give -o another file.");
        }
    }
    return true;
}
