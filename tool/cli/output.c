#include "cli/output.h"

#include "cli/overwrite.h"
#include "os/os.h"
#include "profile/write.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse_output(const char *path, int cause, struct error *error)
{
    fail(error, "cannot save '%s': %s.", path, strerror(cause));
    return advise(error,
                  "Give -o a file in a folder that exists, has room, and that you can write to.");
}

bool output_refuse_planted(const char *path, struct error *error)
{
    refuse_output(path, EACCES, error);
    return advise(error, "Another user made a part of that path. Give -o another one.");
}

bool output_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool output_check(const char *path, struct error *error)
{
    char copy[PATH_MAX];
    struct stat target;
    if (output_is_standard(path))
        return overwrite_add_output(path, "/proc/self/fd/1", error);
    bool exists = stat(path, &target) == 0;
    if (!exists && (errno != ENOENT || path[0] == '\0'))
        return refuse_output(path, errno, error);
    if ((exists && S_ISDIR(target.st_mode)) || path[strlen(path) - 1] == '/')
        return refuse_output(path, EISDIR, error);
    snprintf(copy, sizeof copy, "%s", path);
    /* A file is replaced by a new one beside it; a device or a pipe is written to. */
    const char *written = exists && !S_ISREG(target.st_mode) ? path : dirname(copy);
    if (os_path_is_planted(written))
        return output_refuse_planted(path, error);
    return access(written, W_OK) == 0 ? overwrite_add_output(path, path, error)
                                      : refuse_output(path, errno, error);
}

struct encoded {
    void *bytes;
    size_t size;
};

static int write_encoded(int descriptor, const void *subject)
{
    const struct encoded *encoded = subject;
    return posix_write_all(descriptor, encoded->bytes, encoded->size);
}

bool output_save(const struct profile *profile, const char *path, struct error *error)
{
    struct encoded encoded;
    int cause = profile_encode(profile, 0, profile->processes.count, &encoded.bytes, &encoded.size);
    bool is_saved =
        cause == 0
            ? output_save_content((struct posix_content){write_encoded, &encoded}, path, error)
            : refuse_output(path, cause, error);
    free(encoded.bytes);
    return is_saved;
}

static const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && chosen[0] ? chosen : P_tmpdir;
}

bool output_refuse_draft(int cause, struct error *error)
{
    fail(error, "cannot write a temporary file in %s: %s.", temporary_folder(), strerror(cause));
    return advise(error, "Make room there, or set TMPDIR to another folder.");
}

FILE *output_open_draft(struct error *error)
{
    /* tmpfile ignores TMPDIR, and a cluster's /tmp may be too small for a merge. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lapse-XXXXXX", temporary_folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *draft = descriptor >= 0 && unlink(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (!draft)
        output_refuse_draft(errno, error);
    return draft;
}

static int copy_file(int descriptor, const void *subject)
{
    char piece[1 << 16];
    int cause = 0;
    ssize_t size;
    for (off_t at = 0;
         cause == 0 && (size = pread(*(const int *)subject, piece, sizeof piece, at)) != 0;
         at += size)
        cause = size < 0 ? errno : posix_write_all(descriptor, piece, (size_t)size);
    return cause;
}

bool output_save_copy(FILE *file, const char *path, struct error *error)
{
    if (fflush(file) != 0 || ferror(file))
        return output_refuse_draft(errno, error);
    return output_save_content((struct posix_content){copy_file, &(int){fileno(file)}}, path,
                               error);
}

bool output_save_content(struct posix_content content, const char *path, struct error *error)
{
    if (!overwrite_check(path, error))
        return false;
    int cause = output_is_standard(path) ? content.write(STDOUT_FILENO, content.subject)
                                         : posix_save_file(path, content);
    return cause == 0 || refuse_output(path, cause, error);
}

bool output_wants_colour(FILE *to)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(to)) && !(refusal && refusal[0]) && terminal &&
           strcmp(terminal, "dumb") != 0;
}
