#include "run/child.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void child_hold_signals(struct child *child)
{
    /* Faults must still kill lapse, and Ctrl-Z must stop it along with the program. */
    static const int not_held[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,
                                   SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    const struct sigaction reap_normally = {.sa_handler = SIG_DFL};
    sigset_t held;
    sigfillset(&held);
    for (size_t i = 0; i < COUNT_OF(not_held); i++)
        sigdelset(&held, not_held[i]);
    *child = (struct child){.witness_socket = -1};
    sigprocmask(SIG_BLOCK, &held, &child->inherited_mask);
    sigaction(SIGCHLD, &reap_normally, &child->inherited_child_action);
    child->signals = signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK);
}

void child_release_signals(struct child *child)
{
    close(child->signals);
    sigaction(SIGCHLD, &child->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
}

static bool asks_to_stop(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

/*
 * A signal does not say whether it went to one process or to the whole group, the program
 * included. The witness is an idle member of the group, which answers whether it got it too.
 */
static _Noreturn void serve_as_witness(int socket, char **command)
{
    const struct timespec at_once = {0, 0};
    /* pkill and systemd go one by one, lapse first; and a second request often means "abort". */
    const struct timespec shortly = {0, 100000000};
    /* It looks like the program, so that pkill finds both or neither. */
    prctl(PR_SET_NAME, basename(command[0]));
    if (command[0] > program_invocation_name)
        memset(program_invocation_name, 0, (size_t)(command[0] - program_invocation_name));
    dup2(socket, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (int signal; read(STDIN_FILENO, &signal, sizeof signal) == sizeof signal;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, signal);
        bool got_it =
            sigtimedwait(&asked, NULL, asks_to_stop(signal) ? &shortly : &at_once) == signal;
        if (write(STDIN_FILENO, &got_it, sizeof got_it) < 0)
            break;
    }
    _exit(0);
}

static void start_witness(struct child *child, char **command)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    child->witness = fork();
    if (child->witness == 0)
        serve_as_witness(ends[1], command);
    close(ends[1]);
    child->witness_socket = ends[0];
}

static void stop_witness(struct child *child)
{
    close(child->witness_socket);
    if (child->witness > 0 && kill(child->witness, SIGKILL) == 0)
        waitpid(child->witness, NULL, 0);
}

static bool went_to_whole_group(const struct child *child, int signal)
{
    bool got_it = false;
    return send(child->witness_socket, &signal, sizeof signal, MSG_NOSIGNAL) == sizeof signal &&
           read(child->witness_socket, &got_it, sizeof got_it) == sizeof got_it && got_it;
}

bool child_explain_failure(const char *program, int cause, struct error *error)
{
    fail(error, "cannot run %s: %s.", program, strerror(cause));
    if (cause == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
        return advise(error, "It is in this folder, so call it ./%s.", program);
    return advise(error, "Check the program's path, and that it is executable.");
}

/* The gate opens when the witness is ready: a signal that it missed would arrive twice. */
static _Noreturn void become_program(const struct child *child, char **command, const int gate[2],
                                     int failure_pipe)
{
    char nothing;
    close(gate[1]);
    if (read(gate[0], &nothing, sizeof nothing) == 0) {
        sigaction(SIGCHLD, &child->inherited_child_action, NULL);
        sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
        execvp(command[0], command);
    }
    int cause = errno;
    _exit(write(failure_pipe, &cause, sizeof cause) < 0);
}

bool child_start(struct child *child, char **command, struct child_gate keeper, struct error *error)
{
    int failure_pipe[2];
    int gate[2];
    if (child->signals < 0 || pipe2(failure_pipe, O_CLOEXEC) != 0 || pipe2(gate, O_CLOEXEC) != 0)
        return fail(error, "cannot start %s: %s.", command[0], strerror(errno));
    child->pid = fork();
    if (child->pid == 0)
        become_program(child, command, gate, failure_pipe[1]);
    int cause = child->pid < 0 ? errno : 0;
    close(failure_pipe[1]);
    start_witness(child, command);
    bool may_run =
        cause != 0 || !keeper.open || keeper.open((uint32_t)child->pid, keeper.context, error);
    if (!may_run && write(gate[1], "", 1) != 1)
        kill(child->pid, SIGKILL);
    close(gate[0]);
    close(gate[1]);
    if (read(failure_pipe[0], &cause, sizeof cause) > 0)
        waitpid(child->pid, NULL, 0);
    close(failure_pipe[0]);
    if (may_run && cause == 0)
        return true;
    stop_witness(child);
    return may_run && child_explain_failure(command[0], cause, error);
}

static uint64_t ns_of(struct timeval time)
{
    return ((uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec) * 1000;
}

bool child_collect(struct child *child, pid_t pid, int *wait_status)
{
    struct rusage usage;
    if (wait4(pid, wait_status, WNOHANG, &usage) != pid)
        return false;
    child->user_ns += ns_of(usage.ru_utime);
    child->kernel_ns += ns_of(usage.ru_stime);
    return true;
}

void child_handle_signals(struct child *child)
{
    for (struct signalfd_siginfo info; read(child->signals, &info, sizeof info) == sizeof info;) {
        int signal = (int)info.ssi_signo;
        if (signal == SIGCHLD)
            continue;
        bool has_it_already =
            went_to_whole_group(child, signal) && getpgid(child->pid) == getpgrp();
        bool is_from_outside =
            info.ssi_pid != (uint32_t)child->pid && info.ssi_pid != (uint32_t)getpid();
        child->was_told_to_stop |= is_from_outside && asks_to_stop(signal);
        if (is_from_outside && !has_it_already)
            kill(child->pid, signal);
    }
    child->has_ended = child_collect(child, child->pid, &child->wait_status);
    if (child->has_ended)
        stop_witness(child);
}

int child_exit_status(const struct child *child)
{
    enum { KILLED_BY_SIGNAL = 128 };
    return WIFSIGNALED(child->wait_status) ? KILLED_BY_SIGNAL + WTERMSIG(child->wait_status)
                                           : WEXITSTATUS(child->wait_status);
}
