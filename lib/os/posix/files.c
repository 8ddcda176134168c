/* POSIX: saving files and printing, without harm to the host. */
#include "os/os.h"
#include "os/posix/saving.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __ANDROID__
#include "os/android/logcat.h"
#endif
#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

int os_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}

uint64_t os_file_changed_ns(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0
               ? (uint64_t)file.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)file.st_mtim.tv_nsec
               : 0;
}

void os_remove(const char *path)
{
    unlink(path);
}

int posix_write_all(int descriptor, const char *bytes, size_t size)
{
    struct os_held_signals held;
    int error = 0;
    os_hold_write_signals(&held);
    while (size > 0 && error == 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    os_release_write_signals(&held);
    return error;
}

static int open_to_write(const char *path, int flags)
{
    if (!os_path_is_planted(path))
        return open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0600);
    errno = EACCES;
    return -1;
}

static int write_file(const char *path, int flags, struct posix_content content)
{
    int descriptor = open_to_write(path, flags);
    if (descriptor < 0)
        return errno;
    int error = content.write(descriptor, content.subject);
    if (error == 0 && (flags & O_CREAT) && fsync(descriptor) != 0)
        error = errno;
    if (close(descriptor) != 0 && error == 0)
        error = errno;
    return error;
}

static int replace_file(const char *path, struct posix_content content)
{
    char draft[OS_PATH_MAX];
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    if ((size_t)snprintf(draft, sizeof draft, "%.*s.lapse-%016" PRIx64, folder_length, path,
                         os_random()) >= sizeof draft)
        return ENAMETOOLONG;
    /* Ctrl-C must not leave the draft behind. */
    struct os_held_signals held;
    os_hold_signals(&held);
    int error = write_file(draft, O_CREAT | O_EXCL, content);
    if (error == 0)
        error = os_rename(draft, path);
    if (error != 0)
        unlink(draft);
    os_release_signals(&held);
    return error;
}

int posix_save_file(const char *path, struct posix_content content)
{
    struct stat entry;
    struct stat target;
    char resolved[OS_PATH_MAX];
    /* Another user's link or pipe may have been planted, so it is replaced, not written through. */
    if (lstat(path, &entry) != 0 || (entry.st_uid != geteuid() && entry.st_uid != 0) ||
        stat(path, &target) != 0)
        return replace_file(path, content);
    if (S_ISLNK(entry.st_mode) && os_path_is_planted(path))
        return EACCES;
    if (!S_ISREG(target.st_mode))
        return write_file(path, 0, content);
    return realpath(path, resolved) ? replace_file(resolved, content) : errno;
}

struct saved_bytes {
    const char *at;
    size_t size;
};

static int write_saved_bytes(int descriptor, const void *subject)
{
    const struct saved_bytes *bytes = subject;
    return posix_write_all(descriptor, bytes->at, bytes->size);
}

int os_save_file(const char *path, const void *bytes, size_t size)
{
    return posix_save_file(
        path, (struct posix_content){write_saved_bytes, &(struct saved_bytes){bytes, size}});
}

void os_print_line(const char *line, size_t length)
{
#ifdef __ANDROID__
    logcat_write(line, length);
#else
    posix_write_all(STDERR_FILENO, line, length);
#endif
}

static int print_text(FILE *to, const char *text, size_t size)
{
#ifdef __ANDROID__
    if (to == stderr) {
        logcat_write(text, size);
        return 0;
    }
#endif
    struct os_held_signals held;
    os_hold_write_signals(&held);
    int error = fwrite(text, 1, size, to) == size && fflush(to) == 0 ? 0 : errno;
    os_release_write_signals(&held);
    return error;
}

int os_print_at_once(FILE *to, bool (*print)(FILE *to, const void *subject), const void *subject)
{
    char *text = NULL;
    size_t size = 0;
    FILE *buffer = open_memstream(&text, &size);
    bool is_whole = buffer && print(buffer, subject);
    int error = buffer && fclose(buffer) == 0 && is_whole ? print_text(to, text, size) : ENOMEM;
    free(text);
    return error;
}

FILE *os_open_stream(const char *path, bool appends)
{
    int flags = O_CREAT | (appends ? O_APPEND : O_TRUNC);
    /* A name that was free when it was checked may be a link by the time that it is opened. */
    int descriptor = open_to_write(path, flags | O_EXCL);
    if (descriptor < 0 && errno == EEXIST)
        descriptor = open_to_write(path, flags);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, appends ? "a" : "w");
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

static struct stat streams_at_load[STDERR_FILENO + 1];
static bool knows_streams;

void os_note_streams(void)
{
    fstat(STDOUT_FILENO, &streams_at_load[STDOUT_FILENO]);
    fstat(STDERR_FILENO, &streams_at_load[STDERR_FILENO]);
    store_release(&knows_streams, true);
}

/* A daemon that closes every descriptor gives these numbers to its next data files or sockets. */
bool os_stream_is_replaced(const FILE *stream)
{
#ifdef __ANDROID__
    if (stream == stderr)
        return false;
#endif
    int descriptor = stream == stdout ? STDOUT_FILENO : STDERR_FILENO;
    const struct stat *at_load = &streams_at_load[descriptor];
    struct stat now;
    return load_acquire(&knows_streams) && fstat(descriptor, &now) == 0 &&
           (now.st_dev != at_load->st_dev || now.st_ino != at_load->st_ino) &&
           ((fcntl(descriptor, F_GETFD) & FD_CLOEXEC) ||
            (!S_ISFIFO(now.st_mode) && !isatty(descriptor)));
}

const char *os_error_text(int error)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 32)
    /* strerror translates, which takes locks and calls malloc. */
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
#else
    return strerror(error);
#endif
}
