/* Runs a program to its end, and gathers the profiles of all its processes. */
#ifndef LAPSE_RUN_RUN_H
#define LAPSE_RUN_RUN_H

#include "profile/profile.h"
#include "run/child.h"
#include "run/folder.h"
#include "run/survivors.h"
#include "trace/writer.h"

#include <sys/resource.h>

struct run;

/* A way to measure a program. Each is a row in engines.c. */
struct engine {
    const char *name;
    /* Starts the child, calls run_wait, and fills the profile. */
    bool (*run)(struct run *run, struct error *error);
    const char *events; /* its measures' names, with spaces between; NULL if only a run tells */
    bool needs_library; /* it sees only processes that are linked with lapse */
    bool has_clock;     /* which can be chosen, and whose cost can be taken out */
    bool has_timeline;
    bool has_rate;
    bool is_slow;
};

/* Of an engine whose `events` are known. */
bool engine_has_event(const struct engine *engine, const char *event);

/* What an engine attends to while the child runs. */
struct run_watcher {
    int descriptor;  /* or -1 */
    int patience_ms; /* how often to call `now_and_then` */
    /* They may change the watcher. */
    void (*when_readable)(struct run_watcher *watcher);
    void (*now_and_then)(struct run_watcher *watcher); /* or NULL */
    void *context;
    uint64_t last_ns;
};

/* The row of a command's options whose value is the `clock` below. */
#define CLOCK_OPTION                                                                               \
    {                                                                                              \
        "clock", 0, "counter|os|cpu|tick|cycles",                                                  \
            "what to time zones with; counter, or tick after `lapse cc`"                           \
    }

#define RATE_OPTION                                                                                \
    {                                                                                              \
        "rate", 0, "HZ", "samples for each second of CPU time; 1000, and more at first"            \
    }

#define CALLS_OPTION                                                                               \
    {                                                                                              \
        "calls", 0, "own|all|none",                                                                \
            "when sampling, count calls in the program and its own libraries, everywhere, or "     \
            "nowhere"                                                                              \
    }
enum calls_wanted { CALLS_OWN, CALLS_ALL, CALLS_NONE, CALLS_NOT_SAID };

enum memory_wanted { MEMORY_NOT_WANTED, MEMORY_SAMPLED, MEMORY_ALL };

struct run {
    char **command;
    const char *clock; /* or NULL */
    const char *event; /* the measure to show, or NULL */
    const struct engine *engine;
    const struct engine *zones_engine; /* which takes over if the program turns out to have zones */
    bool is_engine_chosen;             /* by the user */
    uint32_t rate;                     /* of samples; 0 is the usual */
    uint32_t calls;                    /* an enum calls_wanted */
    enum memory_wanted memory;
    bool shows_progress; /* if stderr is a terminal */
    /* With --trace: the engine feeds it and saves now and then, and run_save finishes it. */
    struct trace_writer *trace;

    int status; /* once the program has run */
    uint64_t start_ns, elapsed_ns;
    char users_folder[PATH_MAX]; /* LAPSE_DIR as lapse found it; empty if it is not set */
    struct run_folder folder;
    struct child child;
    struct rlimit inherited_file_limit;
    struct survivors survivors;
    struct profile profile;
    uint32_t unrecorded; /* its last processes: survivors that have yet to enter a zone */
};

/* Call run_finish after it, whatever it returns. */
bool run_program(struct run *run, struct error *error);
/* Shows the measure of `event`. If the profile has none such, it shows the usual one and fails. */
bool run_choose_measure(struct run *run, struct error *error);
/* If that fails, the run's own files are kept, and the error says where. */
bool run_save(struct run *run, const char *path, struct error *error);
/* Does nothing unless LAPSE_DIR is set, nor with samples that were not asked for. */
bool run_save_in_users_folder(const struct run *run, struct error *error);
/* Adds to the error where the run's own files are kept, if it has any. Always returns false. */
bool run_keep_files(struct run *run, struct error *error);
/* Also names the processes that are still running, and says what becomes of their work. */
void run_finish(struct run *run);
/* In place of run_finish: leaves lapse as it was, so that run_program can be called again. */
void run_reset(struct run *run);

/* For engines. */
bool run_start(struct run *run, struct child_gate gate, struct error *error);
enum { MOST_WATCHERS = 2 };
void run_wait(struct run *run, struct run_watcher *watchers, size_t count);
/* Gives a process the end that the program itself had. */
void run_note_end(const struct run *run, struct profile_process *process);
/* Each word ends in NUL. */
struct text run_command_text(const struct run *run);
bool run_has_process(const struct run *run, uint32_t pid, bool must_be_running);
/* Keeps the run's folder if a process may still write there, and returns whether it did. */
bool run_keep_folder_for_survivors(struct run *run);

#endif
