/* Windows: who and where this process is. */
#include "os/arguments.h"
#include "os/windows/win32.h"

#include <stdlib.h>

uint32_t os_pid(void)
{
    return GetCurrentProcessId();
}

/* It only tells processes and files apart, so it need not be hard to guess. */
uint64_t os_random(void)
{
    static uint32_t draws;
    const uint64_t facts[] = {os_wall_ns(), os_now_ns(), os_pid(), fetch_and_add(&draws, 1),
                              (uintptr_t)&draws};
    uint64_t mixed = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        mixed = hash_bytes(mixed ^ facts[i], "", 1);
    return mixed;
}

/* Only the command compares it, and that never shares a clock with Windows. */
uint64_t os_boot_id(void)
{
    return 0;
}

void os_host_name(char *name, size_t size)
{
    DWORD room = (DWORD)size;
    if (!GetComputerNameA(name, &room))
        name[0] = '\0';
}

size_t os_command_line(char *text, size_t size)
{
    /* A program that starts at wmain has no narrow arguments. */
    char *const whole_line[] = {GetCommandLineA(), NULL};
    return os_pack_arguments(text, size, __argv ? __argv : whole_line);
}

const char *os_environment(const char *variable)
{
    return getenv(variable);
}

bool os_absolute_path(const char *path, char absolute[OS_PATH_MAX])
{
    DWORD length = GetFullPathNameA(path, OS_PATH_MAX, absolute, NULL);
    return length > 0 && length < OS_PATH_MAX;
}
