/* The system's header, and what the Windows files share. */
#ifndef LAPSE_OS_WINDOWS_WIN32_H
#define LAPSE_OS_WINDOWS_WIN32_H

#include "os/os.h"

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#define NOGDI
#define NOUSER
#include <windows.h>

#include <errno.h>

/* The last error, as an errno value. */
static inline int win32_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

static inline uint64_t win32_span_ns(FILETIME span)
{
    return ((uint64_t)span.dwHighDateTime << 32 | span.dwLowDateTime) * 100;
}

/* Windows counts from 1601, and profiles from 1970. */
static inline uint64_t win32_date_ns(FILETIME date)
{
    return win32_span_ns(date) - UINT64_C(11644473600) * NS_PER_SECOND;
}

/* Others may read, rename and delete it meanwhile, as on POSIX. */
static inline HANDLE win32_create_file(const char *path)
{
    return CreateFileA(path, GENERIC_READ | GENERIC_WRITE,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, CREATE_NEW,
                       FILE_ATTRIBUTE_NORMAL, NULL);
}

/* For functions that only some versions have. The result is NULL, or is cast to its real type. */
typedef void (*win32_function)(void);

static inline win32_function win32_find(const char *library, const char *name)
{
    HMODULE module = GetModuleHandleA(library);
    return module ? (win32_function)GetProcAddress(module, name) : NULL;
}

#endif
