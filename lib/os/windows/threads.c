/* Windows: threads and their ends. */
#include "os/windows/win32.h"

#include <stdlib.h>
#include <string.h>

uint32_t os_tid(void)
{
    return GetCurrentThreadId();
}

uintptr_t os_thread_self(void)
{
    return os_tid();
}

/* No thread is special to Windows, so the one that loads the library counts as the main one. */
static uint32_t loading_tid;

__attribute__((constructor(101))) static void note_loading_thread(void)
{
    loading_tid = os_tid();
}

bool os_is_main_thread(void)
{
    return os_tid() == loading_tid;
}

static bool read_thread_description(char *name, size_t size)
{
    typedef HRESULT(WINAPI * describer)(HANDLE, PWSTR *);
    describer describe = (describer)win32_find("kernelbase.dll", "GetThreadDescription");
    PWSTR wide = NULL;
    if (!describe || FAILED(describe(GetCurrentThread(), &wide)))
        return false;
    int length = WideCharToMultiByte(CP_UTF8, 0, wide, -1, name, (int)size, NULL, NULL);
    LocalFree(wide);
    return length > 1;
}

/* As on Linux, a thread with no name of its own has the program's. */
void os_thread_name(char *name, size_t size)
{
    char path[MAX_PATH + 1] = "";
    if (read_thread_description(name, size))
        return;
    GetModuleFileNameA(NULL, path, MAX_PATH);
    const char *slash = strrchr(path, '\\');
    const char *program = slash ? slash + 1 : path;
    snprintf(name, size, "%.*s", (int)smaller_of(strcspn(program, "."), size - 1), program);
}

/* There are no signals to hold off. What the host can lose here is its last error. */
void os_hold_signals(struct os_held_signals *held)
{
    held->last_error = GetLastError();
}

void os_release_signals(const struct os_held_signals *held)
{
    SetLastError(held->last_error);
}

void os_hold_write_signals(struct os_held_signals *held)
{
    os_hold_signals(held);
}

void os_release_write_signals(const struct os_held_signals *held)
{
    os_release_signals(held);
}

bool os_on_signal_stack(void)
{
    return false;
}

bool os_thread_is_alive(uint32_t tid)
{
    HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, tid);
    if (!thread)
        return GetLastError() != ERROR_INVALID_PARAMETER;
    bool is_alive = WaitForSingleObject(thread, 0) != WAIT_OBJECT_0;
    CloseHandle(thread);
    return is_alive;
}

bool os_is_last_thread(void)
{
    enum { AM_I_LAST_THREAD = 12 };
    typedef LONG(WINAPI * asker)(HANDLE, int, void *, ULONG, ULONG *);
    asker ask = (asker)win32_find("ntdll.dll", "NtQueryInformationThread");
    ULONG is_last = 0;
    return ask && ask(GetCurrentThread(), AM_I_LAST_THREAD, &is_last, sizeof is_last, NULL) == 0 &&
           is_last;
}

struct thread_start {
    void *(*run)(void *);
    void *argument;
};

static DWORD WINAPI begin_thread(void *argument)
{
    struct thread_start start = *(struct thread_start *)argument;
    free(argument);
    start.run(start.argument);
    return 0;
}

bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument)
{
    struct thread_start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (struct thread_start){run, argument};
    /* Joining it inside FreeLibrary would deadlock, so from now on this module stays loaded. */
    HMODULE module;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const char *)&loading_tid, &module);
    *thread = CreateThread(NULL, 0, begin_thread, start, 0, NULL);
    if (!*thread)
        free(start);
    return *thread != NULL;
}

void os_join_thread(os_thread thread)
{
    if (GetThreadId(thread) != os_tid())
        WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

/* The library has one hook. */
static const struct os_thread_exit_hook *exit_hook;
static void (*run_exit_hook)(void *);

static void NTAPI on_loader_event(void *module, DWORD event, void *reserved)
{
    enum { MOST_ROUNDS = 4 };
    (void)module, (void)reserved;
    const struct os_thread_exit_hook *hook = load_acquire(&exit_hook);
    if (event != DLL_THREAD_DETACH || !hook)
        return;
    for (int round = 0; round < MOST_ROUNDS && load_acquire(&hook->exists); round++) {
        void *argument = TlsGetValue(hook->key);
        if (!argument)
            return;
        TlsSetValue(hook->key, NULL);
        run_exit_hook(argument);
    }
}

/* The loader calls these in the order of their sections, and mingw frees __thread data in XLD. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK loader_callback =
    on_loader_event;

void os_create_thread_exit_hook(struct os_thread_exit_hook *hook, void (*run)(void *))
{
    hook->key = TlsAlloc();
    run_exit_hook = run;
    store_release(&hook->exists, hook->key != TLS_OUT_OF_INDEXES);
    store_release(&exit_hook, hook);
}

void os_arm_thread_exit_hook(const struct os_thread_exit_hook *hook, void *argument)
{
    if (load_acquire(&hook->exists))
        TlsSetValue(hook->key, argument);
}

void os_delete_thread_exit_hook(struct os_thread_exit_hook *hook)
{
    if (__atomic_exchange_n(&hook->exists, false, __ATOMIC_ACQ_REL))
        TlsFree(hook->key);
}

/* There is no fork. */
void os_on_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    (void)prepare, (void)parent, (void)child;
}
