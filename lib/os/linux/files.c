/* Linux: saving files and printing messages, without harm to the host. */
#include "os/os.h"
#include "os/sanitizer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void os_raise_write_shield(struct os_shield *shield)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        sigaddset(&signals, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &shield->signals);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancel_state);
    hide_from_sanitizer(true);
}

void os_lower_write_shield(const struct os_shield *shield)
{
    sigset_t ours;
    sigemptyset(&ours);
    for (size_t i = 0; i < COUNT_OF(write_signals); i++)
        if (!sigismember(&shield->signals, write_signals[i]))
            sigaddset(&ours, write_signals[i]);
    const struct timespec at_once = {0, 0};
    while (sigtimedwait(&ours, NULL, &at_once) > 0)
        continue;
    os_lower_shield(shield);
}

static int write_all(int descriptor, const char *bytes, size_t size)
{
    struct os_shield shield;
    int error = 0;
    os_raise_write_shield(&shield);
    while (size > 0 && error == 0) {
        ssize_t written = write(descriptor, bytes, size);
        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    os_lower_write_shield(&shield);
    return error;
}

static int write_file(const char *path, int flags, const void *bytes, size_t size)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, 0600);
    if (descriptor < 0)
        return errno;
    int error = write_all(descriptor, bytes, size);
    if (error == 0 && (flags & O_CREAT) && fsync(descriptor) != 0)
        error = errno;
    if (close(descriptor) != 0 && error == 0)
        error = errno;
    return error;
}

static int replace_file(const char *path, const void *bytes, size_t size)
{
    char draft[OS_PATH_MAX];
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    if ((size_t)snprintf(draft, sizeof draft, "%.*s.lapse-%016" PRIx64, folder_length, path,
                         os_random()) >= sizeof draft)
        return ENAMETOOLONG;
    int error = write_file(draft, O_CREAT | O_EXCL, bytes, size);
    if (error == 0)
        error = os_rename(draft, path);
    if (error != 0)
        unlink(draft);
    return error;
}

int os_save_file(const char *path, const void *bytes, size_t size)
{
    struct stat entry;
    struct stat target;
    char resolved[OS_PATH_MAX];
    /* Another user's link or pipe may have been planted, so it is replaced, not written through. */
    if (lstat(path, &entry) != 0 || (entry.st_uid != geteuid() && entry.st_uid != 0) ||
        stat(path, &target) != 0)
        return replace_file(path, bytes, size);
    if (!S_ISREG(target.st_mode))
        return write_file(path, 0, bytes, size);
    return realpath(path, resolved) ? replace_file(resolved, bytes, size) : errno;
}

void os_print_line(const char *line, size_t length)
{
    write_all(STDERR_FILENO, line, length);
}

static struct stat error_stream_at_load;
static bool knows_error_stream;

void os_note_error_stream(void)
{
    fstat(STDERR_FILENO, &error_stream_at_load);
    store_release(&knows_error_stream, true);
}

/* A daemon that closes every descriptor gives this number to its next data file or socket. */
static bool error_stream_is_replaced(void)
{
    struct stat now;
    return load_acquire(&knows_error_stream) && fstat(STDERR_FILENO, &now) == 0 &&
           !S_ISFIFO(now.st_mode) && !isatty(STDERR_FILENO) &&
           (now.st_dev != error_stream_at_load.st_dev || now.st_ino != error_stream_at_load.st_ino);
}

void os_message(const char *format, ...)
{
    static const char prefix[] = "lapse: ";
    char line[768];
    va_list arguments;
    memcpy(line, prefix, sizeof prefix);
    va_start(arguments, format);
    vsnprintf(line + strlen(prefix), sizeof line - sizeof prefix, format, arguments);
    va_end(arguments);
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
            line[length] = '?';
    line[length++] = '\n';
    if (!error_stream_is_replaced())
        os_print_line(line, length);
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
