/*
 * The porting header: all that the library asks of a system. Unless a comment says otherwise, a
 * function here takes no lock and calls no malloc, so that it works in a signal handler, in a
 * forked child and inside the host's allocator. Any of them may change errno.
 */
#ifndef LAPSE_OS_OS_H
#define LAPSE_OS_OS_H

#include "os/compiler.h"

#include <stdio.h>

#ifdef _WIN32
typedef void *os_thread;
typedef unsigned long os_thread_key;

struct os_held_signals {
    unsigned long last_error;
};
#else
#include <pthread.h>
#include <signal.h>

typedef pthread_t os_thread;
typedef pthread_key_t os_thread_key;

struct os_held_signals {
    sigset_t signals;
    sigset_t pending; /* before a write: those are the host's own */
    int cancel_state;
};
#endif

#ifdef __GLIBC__
#include <semaphore.h>

typedef sem_t os_exit_mark;
#else
typedef char os_exit_mark;
#endif

enum { OS_PATH_MAX = 4096 };

/* Time. */

#define NS_PER_SECOND UINT64_C(1000000000)

INTERNAL uint64_t os_now_ns(void); /* monotonic, and the same in every process */
#ifdef __linux__
/* A container may shift its clocks. Call this in each new process, before os_now_ns. */
INTERNAL void os_learn_clock_shift(void);
#else
static inline void os_learn_clock_shift(void)
{
}
#endif
INTERNAL uint64_t os_wall_ns(void);
INTERNAL uint64_t os_thread_cpu_ns(void);
/* Returns 0 if the thread cannot be seen. */
INTERNAL uint64_t os_other_thread_cpu_ns(uint32_t pid, uint32_t tid);
/* Whether the CPU's counter can be read, and the system itself keeps time by it. */
INTERNAL bool os_trusts_counter(void);
INTERNAL void os_sleep_ns(uint64_t ns);
/* Makes this thread's sleeps end as punctually as the system allows. */
INTERNAL void os_sharpen_sleeps(void);

/* Identity. Texts are cut to fit and end in NUL. */

INTERNAL uint32_t os_pid(void);
INTERNAL uint32_t os_tid(void);
#ifdef __linux__
INTERNAL uint64_t os_pid_namespace(void); /* equal where these ids mean the same; 0 if unknown */
#else
#define os_pid_namespace() UINT64_C(0)
#endif
INTERNAL bool os_is_main_thread(void);
INTERNAL uint64_t os_random(void);
INTERNAL uint64_t os_boot_id(void); /* equal where os_now_ns and the counter are comparable */
INTERNAL void os_host_name(char *name, size_t size);
INTERNAL void os_thread_name(char *name, size_t size);
/* Writes the arguments, each ending in NUL, and returns their length. */
INTERNAL size_t os_command_line(char *text, size_t size);
/* Returns NULL in a set-user-id program. */
INTERNAL const char *os_environment(const char *variable);
INTERNAL bool os_absolute_path(const char *path, char absolute[OS_PATH_MAX]);
INTERNAL bool os_matches_glob(const char *glob, const char *text);

/* Threads and signals. */

/* Between these two, no signal handler runs on this thread and it cannot be cancelled. */
INTERNAL void os_hold_signals(struct os_held_signals *held);
INTERNAL void os_release_signals(const struct os_held_signals *held);
INTERNAL bool os_on_signal_stack(void);
INTERNAL bool os_thread_is_alive(uint32_t tid);
INTERNAL bool os_is_last_thread(void);   /* of a process whose main thread has ended */
INTERNAL uintptr_t os_thread_self(void); /* unlike the tid, it survives a fork */

/* The new thread receives no signals. These two may call malloc. */
INTERNAL bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument);
INTERNAL void os_join_thread(os_thread thread);

struct os_thread_exit_hook {
    os_thread_key key;
    bool exists;
};

INTERNAL void os_create_thread_exit_hook(struct os_thread_exit_hook *hook, void (*run)(void *));
/* Arms it for this thread. Armed again while it runs, it runs again after the host's hooks. */
INTERNAL void os_arm_thread_exit_hook(const struct os_thread_exit_hook *hook, void *argument);
INTERNAL void os_delete_thread_exit_hook(struct os_thread_exit_hook *hook);
#ifdef __GLIBC__
/*
 * A hook whose code is all libc's, so that it outlives any copy of the library. Created before
 * another hook, it marks a thread as exiting before that one runs.
 */
INTERNAL void os_create_exit_marker(struct os_thread_exit_hook *marker);
INTERNAL void os_arm_exit_marker(const struct os_thread_exit_hook *marker, os_exit_mark *mark);
INTERNAL bool os_is_marked_exiting(os_exit_mark *mark);
#else
#define os_create_exit_marker(marker) ((void)(marker))
#define os_arm_exit_marker(marker, mark) ((void)(marker), (void)(mark))
#define os_is_marked_exiting(mark) ((void)(mark), false)
#endif
/* The handlers go when this copy of the library is unloaded. May call malloc. */
INTERNAL void os_on_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void));

/* Memory. New memory reads as zero; failure is NULL. */

INTERNAL void *os_private_memory(size_t size);
INTERNAL void os_release_memory(void *memory, size_t size);
/* Asks that a forked child sees this memory as zero. Not every system obeys. */
INTERNAL void os_wipe_on_fork(void *memory, size_t size);
/* Replaces a shared mapping with private zeros. */
INTERNAL void os_disown_memory(void *memory, size_t size);
/* Private memory that every copy of the library in the process finds by its name. */
INTERNAL void *os_find_named_memory(const char *name, const void *other_than);
INTERNAL void *os_create_named_memory(const char *name, size_t size);
INTERNAL void os_release_named_memory(void *memory, size_t size);
/* Gives unused memory real pages, so that a full disk is an error here and no SIGBUS later. */
INTERNAL bool os_back_memory(void *memory, size_t size);

/* Shared memory. */

#define OS_SHARED_NAME "lapse-profile"

struct os_shared {
    char *memory;
    size_t size;
    int descriptor; /* kept only so that other processes find the memory; 0 if there is none */
    uint64_t device, inode;
};

/*
 * Maps `size` bytes of the new file `path`, or of no file if it is NULL, over any earlier mapping
 * in `shared`. Only the first `usable` bytes may be touched. The file counts as in use for as long
 * as it is mapped. Returns 0 or an errno value.
 */
INTERNAL int os_create_shared(struct os_shared *shared, const char *path, size_t size,
                              size_t usable);
#ifdef __linux__
INTERNAL bool os_shared_is_in_use(int descriptor);
#endif
INTERNAL void *os_map_existing(const char *path, size_t size);
INTERNAL uint64_t os_file_size_limit(void);
INTERNAL uint64_t os_address_space_limit(void);
INTERNAL uint64_t os_locked_memory_limit(void);

/* Loaded code. These take the loader's lock. */

struct os_module {
    uintptr_t base; /* its first mapped page */
    size_t size;    /* from there to the end of its code */
    size_t name_length;
    char name[OS_PATH_MAX + 136]; /* its path, NUL, and its build id in hex */
};

#ifdef __linux__
INTERNAL bool os_find_module(uintptr_t code, struct os_module *module);
/* The exported function that holds `code`, or NULL. */
INTERNAL const char *os_symbol_at(uintptr_t code);
/* Whether the code is in the shared object that holds this copy of the library. */
INTERNAL bool os_unloads_with_library(uintptr_t code);
#else
/* Only the compiler hooks make zones of code, and only Linux has them. */
#define os_find_module(code, module) ((void)(code), (void)(module), false)
#define os_symbol_at(code) ((void)(code), (const char *)NULL)
#define os_unloads_with_library(code) ((void)(code), false)
#endif

/* Files and messages. */

INTERNAL int os_rename(const char *from, const char *to);
/* By os_wall_ns, or 0 if there is no such file. */
INTERNAL uint64_t os_file_changed_ns(const char *path);
INTERNAL void os_remove(const char *path);
#ifndef _WIN32
/* Whether it leads through another user's link, or to their file, in a folder open to all. */
INTERNAL bool os_path_is_planted(const char *path);
#endif
/* Writes a file for its owner only, whole or not at all. Returns 0 or an errno value. */
INTERNAL int os_save_file(const char *path, const void *bytes, size_t size);
/* Between these two, a closed pipe or a size limit is an error and kills nobody. */
INTERNAL void os_hold_write_signals(struct os_held_signals *held);
INTERNAL void os_release_write_signals(const struct os_held_signals *held);
/* For text. A new file is for its owner only. May call malloc. */
INTERNAL FILE *os_open_stream(const char *path, bool appends);
/* Keeps what `print` writes apart from others' output. Calls malloc. Returns 0 or an errno value.
 */
INTERNAL int os_print_at_once(FILE *to, bool (*print)(FILE *to, const void *subject),
                              const void *subject);
/* Prints a whole line on the error stream, with one write. */
INTERNAL void os_print_line(const char *line, size_t length);
/* Call it when the library loads, to tell later if the host has replaced stdout or stderr. */
INTERNAL void os_note_streams(void);
INTERNAL bool os_stream_is_replaced(const FILE *stream);
/* Prints "lapse: " and the text as one line, unless the stream is now a file of the host's own. */
INTERNAL void os_message(const char *format, ...) PRINTF_LIKE(1, 2);
/* Hands over the first message that was not printed for that reason, if there is one. */
INTERNAL void os_take_withheld_message(void (*take)(const char *text, void *context),
                                       void *context);
INTERNAL const char *os_error_text(int error);
INTERNAL const char *os_signal_text(int number); /* may call malloc */

#endif
