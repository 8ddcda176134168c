/* Windows: saving files and printing. Paths are in the program's code page, as fopen's are. */
#include "os/windows/win32.h"

#include <inttypes.h>
#include <string.h>

int os_rename(const char *from, const char *to)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : win32_errno();
}

uint64_t os_file_changed_ns(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA file;
    return GetFileAttributesExA(path, GetFileExInfoStandard, &file)
               ? win32_date_ns(file.ftLastWriteTime)
               : 0;
}

void os_remove(const char *path)
{
    DeleteFileA(path);
}

static bool write_to_handle(HANDLE file, const char *bytes, size_t size)
{
    for (DWORD written; size > 0; bytes += written, size -= written)
        if (!WriteFile(file, bytes, (DWORD)smaller_of(size, INT32_MAX), &written, NULL) ||
            written == 0)
            return false;
    return true;
}

int os_save_file(const char *path, const void *bytes, size_t size)
{
    char draft[OS_PATH_MAX];
    if ((size_t)snprintf(draft, sizeof draft, "%s~%08" PRIx32, path, (uint32_t)os_random()) >=
        sizeof draft)
        return ENAMETOOLONG;
    HANDLE file = win32_create_file(draft);
    if (file == INVALID_HANDLE_VALUE)
        return win32_errno();
    int error = write_to_handle(file, bytes, size) && FlushFileBuffers(file) ? 0 : win32_errno();
    CloseHandle(file);
    if (error == 0)
        error = os_rename(draft, path);
    if (error != 0)
        os_remove(draft);
    return error;
}

FILE *os_open_stream(const char *path, bool appends)
{
    return fopen(path, appends ? "aN" : "wN");
}

/* The C library has no streams in memory, so only this process's threads are kept out. */
int os_print_at_once(FILE *to, bool (*print)(FILE *to, const void *subject), const void *subject)
{
    _lock_file(to);
    int error = !print(to, subject) ? ENOMEM : fflush(to) != 0 ? errno : 0;
    _unlock_file(to);
    return error;
}

/* A program with a window often has no error stream, and then a debugger is the only reader. */
void os_print_line(const char *line, size_t length)
{
    DWORD host_error = GetLastError();
    if (!write_to_handle(GetStdHandle(STD_ERROR_HANDLE), line, length)) {
        char text[1024];
        snprintf(text, sizeof text, "%.*s", (int)length, line);
        OutputDebugStringA(text);
    }
    SetLastError(host_error);
}

/* Opening a file never makes it the error stream, so there is nothing to watch for. */
void os_note_streams(void)
{
}

bool os_stream_is_replaced(const FILE *stream)
{
    (void)stream;
    return false;
}

const char *os_error_text(int error)
{
    return strerror(error);
}

const char *os_signal_text(int number)
{
    (void)number;
    return "of another system";
}
