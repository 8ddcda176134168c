#include "import/perf.h"

#include "import/perf_script.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct perf_run {
    pid_t pid;
    FILE *output;
    int messages; /* a file with what it wrote to standard error */
};

static bool spawn_perf(struct perf_run *run, const char *const *command,
                       const struct import *import)
{
    int ends[2];
    if (run->messages < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return fail(import->error, "cannot run perf: %s.", strerror(errno));
    posix_spawn_file_actions_t streams;
    /* Inherited as ignored, it would hide perf's status. */
    signal(SIGCHLD, SIG_DFL);
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, run->messages, STDERR_FILENO);
    run->output = fdopen(ends[0], "r");
    int cause = run->output ? posix_spawnp(&run->pid, command[0], &streams, NULL,
                                           (char *const *)command, environ)
                            : errno;
    posix_spawn_file_actions_destroy(&streams);
    close(ends[1]);
    if (cause == 0)
        return true;
    if (run->output)
        fclose(run->output);
    else
        close(ends[0]);
    fail(import->error, "%s is read through perf, which cannot be run: %s.", import->label,
         cause == ENOENT ? "it is not installed" : strerror(cause));
    return advise(import->error, "Install the package linux-perf, or your system's equivalent.");
}

static bool read_lines(FILE *output, struct perf_script *script, perf_line_reader *read_line)
{
    char *line = NULL;
    bool succeeded = true;
    for (size_t room = 0; succeeded && getline(&line, &room, output) >= 0;) {
        line[strcspn(line, "\n")] = '\0';
        succeeded = read_line(script, line);
    }
    free(line);
    return succeeded && (feof(output) || fail_for_memory(script->import->error));
}

/* The end of them, on one line and fit to print. */
static void read_messages(int file, char *into, size_t size)
{
    char raw[600];
    off_t end = lseek(file, 0, SEEK_END);
    ssize_t got =
        pread(file, raw, sizeof raw, end > (off_t)sizeof raw ? end - (off_t)sizeof raw : 0);
    size_t length = got > 0 ? (size_t)got : 0;
    for (size_t i = 0; i < length; i++)
        if (raw[i] == '\n')
            raw[i] = ' ';
    while (length > 0 && raw[length - 1] == ' ')
        length--;
    safe_text_into(into, size, (struct text){raw, length}, KEEP_NO_CONTROLS);
}

static bool explain_refusal(const struct import *import, const char *job, const char *messages)
{
    fail(import->error, "`perf %s` cannot read %s, and says %s%s%s.", job, import->label,
         messages[0] ? "\"" : "nothing", messages, messages[0] ? "\"" : "");
    if (strstr(messages, "not owned by"))
        return advise(import->error,
                      "If you trust the file, make it yours with chown, or copy it.");
    return advise(import->error, "Record it again if it was cut short, or use the version of perf "
                                 "that recorded it.");
}

/* Losses at a recording's end are not among its samples. perf mentions them, and succeeds. */
static uint64_t losses_in(const char *messages)
{
    static const char middle[] = " samples and lost ";
    const char *words = strstr(messages, middle);
    if (!words)
        return strstr(messages, "unexpected end of event stream") != NULL;
    const char *number = words;
    while (number > messages && number[-1] != ' ')
        number--;
    char *end;
    uint64_t hundredths = strtoull(words + strlen(middle), &end, 10) * 100;
    hundredths += *end ? strtoull(end + 1, NULL, 10) : 0;
    return (strtoull(number, NULL, 10) * hundredths + 5000) / 10000;
}

static bool run_perf(struct perf_script *script, const char *const *command,
                     perf_line_reader *read_line, bool may_fail)
{
    struct perf_run run = {.messages = memfd_create("perf messages", MFD_CLOEXEC)};
    bool succeeded = spawn_perf(&run, command, script->import);
    if (succeeded) {
        char messages[700];
        int status = 0;
        succeeded = read_lines(run.output, script, read_line);
        if (!succeeded)
            kill(run.pid, SIGKILL);
        fclose(run.output);
        while (waitpid(run.pid, &status, 0) < 0 && errno == EINTR)
            continue;
        read_messages(run.messages, messages, sizeof messages);
        if (succeeded && status != 0 && !may_fail)
            succeeded = explain_refusal(script->import, command[1], messages);
        script->lost_samples = larger_of(script->lost_samples, losses_in(messages));
    }
    if (run.messages >= 0)
        close(run.messages);
    return succeeded;
}

static bool read_samples(struct perf_script *script)
{
    /* lapse finds inlined functions itself: perf gives them no binary, and at times no name. */
    const char *const command[] = {"perf",
                                   "script",
                                   "-i",
                                   script->import->path,
                                   "-F",
                                   script->lacks_times ? PERF_SCRIPT_FIELDS
                                                       : PERF_SCRIPT_FIELDS ",time",
                                   "--ns",
                                   "--no-demangle",
                                   "--no-inline",
                                   "--max-stack=4096",
                                   "--show-lost-events",
                                   NULL};
    return run_perf(script, command, perf_script_read_line, false);
}

bool perf_read(const struct import *import)
{
    const char *const events[] = {"perf", "evlist", "-v", "-i", import->path, NULL};
    const char *const build_ids[] = {"perf", "buildid-list", "-i", import->path, NULL};
    struct perf_script script;
    perf_script_start(&script, import);
    bool succeeded = run_perf(&script, events, perf_script_read_event, false) &&
                     run_perf(&script, build_ids, perf_script_read_build_id, true) &&
                     read_samples(&script);
    return perf_script_finish(&script, succeeded);
}

/* The second is from a machine with the other byte order. */
bool perf_recognises(struct text start)
{
    return start.length >= 8 &&
           (memcmp(start.bytes, "PERFILE2", 8) == 0 || memcmp(start.bytes, "2ELIFREP", 8) == 0);
}
