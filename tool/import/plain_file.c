#include "import/plain_file.h"

#include "cli/output.h"
#include "cli/overwrite.h"
#include "os/posix/saving.h"
#include "profile/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_SIZE = 1 << 16, WRITER_WAIT_MS = 2000 };

#define LARGEST_COPY (2ull << 30)

struct kept_copy {
    char *path;
    int descriptor;
};

/* A pipe gives its bytes once, and `top` and `serve` read their source more often. */
static ARRAY_OF(struct kept_copy) kept_copies;

static char start[CHUNK_SIZE];

static bool refuse_to_open(const char *label, struct error *error)
{
    int cause = errno;
    if (cause == ENOENT) {
        fail(error, "%s is missing: no such file or folder.", label);
        return advise(error,
                      "Check the path, or record a profile with `lapse run -o FILE -- COMMAND`.");
    }
    fail(error, "cannot open %s: %s.", label, strerror(cause));
    return cause == EACCES && advise(error, "A profile is readable by its owner only.");
}

static bool check_stream(gzFile stream, const char *label, struct error *error)
{
    int state;
    gzerror(stream, &state);
    if (state == Z_OK)
        return true;
    if (state == Z_MEM_ERROR)
        return fail_for_memory(error);
    if (state == Z_ERRNO)
        return fail(error, "cannot read %s: %s.", label, strerror(errno));
    fail(error, "%s is %s.", label,
         state == Z_BUF_ERROR ? "truncated: it ends before its gzip data does"
                              : "damaged: its gzip data cannot be unpacked");
    return advise(error, "Copy it again as binary data, or record it again.");
}

/* zlib hands on what is not gzipped as it is. */
static bool copy_stream(gzFile stream, int to, const char *label, struct error *error)
{
    char chunk[CHUNK_SIZE];
    uint64_t copied = 0;
    for (int size; (size = gzread(stream, chunk, sizeof chunk)) > 0;) {
        if ((copied += (uint64_t)size) > LARGEST_COPY) {
            fail(error, "%s holds more than 2 GB, the limit for a pipe or a gzipped file.", label);
            return advise(error, "Save it as a plain file, and give that.");
        }
        int cause = posix_write_all(to, chunk, (size_t)size);
        if (cause != 0)
            return output_refuse_draft(cause, error);
    }
    return check_stream(stream, label, error);
}

static bool replace_with_copy(struct plain_file *input, struct error *error)
{
    FILE *draft = output_open_draft(error);
    if (!draft)
        return false;
    gzFile stream = gzdopen(input->descriptor, "r");
    bool succeeded =
        stream ? copy_stream(stream, fileno(draft), input->label, error) : fail_for_memory(error);
    if (stream) {
        gzclose(stream);
        input->descriptor = fcntl(fileno(draft), F_DUPFD_CLOEXEC, 0);
    }
    succeeded = succeeded && (input->descriptor >= 0 || refuse_to_open(input->label, error));
    fclose(draft);
    return succeeded;
}

/* A named pipe that nobody opens for writing then reads as empty, where it would hang for ever. */
static void wait_for_writer(int descriptor)
{
    poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, WRITER_WAIT_MS);
    fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) & ~O_NONBLOCK);
}

static bool keep_copy(const struct plain_file *input, const char *path, struct error *error)
{
    struct kept_copy copy = {strdup(path), fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0)};
    if (copy.path && ARRAY_APPEND(kept_copies, copy))
        return true;
    free(copy.path);
    close(copy.descriptor);
    return fail_for_memory(error);
}

static bool is_standard_input(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* Fills in the size and the first bytes. */
static struct stat look_at(struct plain_file *input)
{
    struct stat file = {0};
    fstat(input->descriptor, &file);
    input->size = (uint64_t)file.st_size;
    memset(input->magic, 0, sizeof input->magic);
    if (S_ISREG(file.st_mode) && pread(input->descriptor, input->magic, sizeof input->magic, 0) < 0)
        input->magic[0] = '\0';
    return file;
}

static bool make_plain(struct plain_file *input, const char *path, bool is_kept,
                       struct error *error)
{
    struct stat file = look_at(input);
    bool is_stream = !is_kept && (is_standard_input(path) || S_ISFIFO(file.st_mode));
    if (is_stream && isatty(input->descriptor)) {
        fail(error, "%s is a terminal.", input->label);
        return advise(error, "Pipe a profile into lapse, or give a file in place of -.");
    }
    if (is_stream) {
        overwrite_spare_open(input->descriptor, input->label);
        wait_for_writer(input->descriptor);
        if (!replace_with_copy(input, error) || !keep_copy(input, path, error))
            return false;
        file = look_at(input);
    }
    if (!S_ISREG(file.st_mode)) {
        fail(error, "%s is not a regular file or a pipe.", input->label);
        return advise(error, "Copy the profile to a file first.");
    }
    const uint64_t marks[] = {file.st_dev, file.st_ino, (uint64_t)file.st_mtim.tv_sec,
                              (uint64_t)file.st_mtim.tv_nsec, input->size};
    input->identity = hash_bytes(0, (const char *)marks, sizeof marks);
    if (memcmp(input->magic, "\x1f\x8b", 2) != 0)
        return true;
    lseek(input->descriptor, 0, SEEK_SET);
    if (!replace_with_copy(input, error))
        return false;
    look_at(input);
    return true;
}

bool plain_file_open(struct plain_file *input, const char *path, const char *label,
                     struct error *error)
{
    int kept = -1;
    for (uint32_t i = 0; i < kept_copies.count; i++)
        if (strcmp(kept_copies.at[i].path, path) == 0)
            kept = kept_copies.at[i].descriptor;
    *input = (struct plain_file){.label = is_standard_input(path) ? "standard input" : label};
    input->descriptor = kept >= 0                 ? fcntl(kept, F_DUPFD_CLOEXEC, 0)
                        : is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                  : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->descriptor < 0)
        return refuse_to_open(input->label, error);
    if (make_plain(input, path, kept >= 0, error))
        return true;
    close(input->descriptor);
    return false;
}

static gzFile open_regular_file(const char *path)
{
    struct stat file;
    bool is_regular = !is_standard_input(path) && stat(path, &file) == 0 && S_ISREG(file.st_mode);
    return is_regular ? gzopen(path, "re") : NULL;
}

bool plain_file_is_at(const char *path)
{
    gzFile stream = open_regular_file(path);
    bool is_plain = stream && gzdirect(stream);
    gzclose(stream);
    return is_plain;
}

struct text plain_file_start(const struct plain_file *input)
{
    ssize_t size = pread(input->descriptor, start, sizeof start, 0);
    return (struct text){start, size > 0 ? (size_t)size : 0};
}

struct text plain_file_peek(const char *path)
{
    gzFile stream = open_regular_file(path);
    int size = stream ? gzread(stream, start, sizeof start) : 0;
    gzclose(stream);
    return (struct text){start, size > 0 ? (size_t)size : 0};
}
