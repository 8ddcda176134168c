#include "source/attached.h"

#include "profile/write.h"
#include "sample/attach.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child gives one once it has attached, and one for each byte that it is sent. */
struct answer {
    bool succeeded;
    struct error error;
    size_t size; /* of the profile that follows */
};

/* A stop by Ctrl-Z cuts a transfer short. */
static bool transfer(int socket, void *bytes, size_t size, bool is_sending)
{
    for (size_t done = 0; done < size;) {
        char *rest = (char *)bytes + done;
        ssize_t count = is_sending ? send(socket, rest, size - done, MSG_NOSIGNAL)
                                   : recv(socket, rest, size - done, 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool send_profile(struct attachment *attachment, int socket)
{
    struct answer answer = {0};
    struct profile profile = {0};
    void *bytes = NULL;
    answer.succeeded =
        attach_read(attachment, &profile, &answer.error) &&
        (profile_encode(&profile, 0, profile.processes.count, &bytes, &answer.size) == 0 ||
         fail_for_memory(&answer.error));
    bool is_sent = transfer(socket, &answer, sizeof answer, true) &&
                   (!answer.succeeded || transfer(socket, bytes, answer.size, true));
    free(bytes);
    profile_free(&profile);
    return is_sent;
}

static void sample_and_answer(int socket, uint32_t pid, uint32_t rate, const char *label)
{
    static struct attachment attachment;
    struct answer answer = {0};
    /* The terminal's signals are for lapse, which then still wants the samples. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    answer.succeeded = attach_start(&attachment, pid, rate, label, &answer.error);
    bool goes_on = transfer(socket, &answer, sizeof answer, true) && answer.succeeded;
    while (goes_on) {
        char request;
        attach_work_until_readable(&attachment, socket);
        goes_on = transfer(socket, &request, 1, false) && send_profile(&attachment, socket);
    }
}

static bool explain_silence(struct error *error)
{
    fail(error, "the part of lapse that takes the samples has ended.");
    return advise(error, "It may have been killed for lack of memory. Try again.");
}

static bool receive_answer(int socket, struct answer *answer, struct error *error)
{
    if (!transfer(socket, answer, sizeof *answer, false))
        return explain_silence(error);
    if (!answer->succeeded)
        *error = answer->error;
    return answer->succeeded;
}

bool attached_open(struct attached *attached, uint32_t pid, uint32_t rate, const char *label,
                   struct error *error)
{
    int ends[2] = {-1, -1};
    *attached = (struct attached){.child = -1, .process = (int)syscall(SYS_pidfd_open, pid, 0)};
    if (attached->process >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        attached->child = fork();
    int cause = errno;
    if (attached->child == 0) {
        close(ends[0]);
        sample_and_answer(ends[1], pid, rate, label);
        _exit(0);
    }
    close(ends[1]);
    attached->socket = ends[0];
    if (attached->child > 0 ? receive_answer(attached->socket, &(struct answer){0}, error)
                            : fail(error, "cannot sample %s: %s.", label, strerror(cause)))
        return true;
    attached_close(attached);
    return false;
}

bool attached_has_ended(const struct attached *attached)
{
    return poll(&(struct pollfd){attached->process, POLLIN, 0}, 1, 0) > 0;
}

bool attached_fetch(const struct attached *attached, struct encoded_profile *latest,
                    struct error *error)
{
    struct answer answer;
    transfer(attached->socket, &(char){0}, 1, true);
    if (!receive_answer(attached->socket, &answer, error))
        return false;
    free(latest->bytes);
    *latest = (struct encoded_profile){malloc(answer.size), answer.size};
    if (!latest->bytes)
        return fail_for_memory(error);
    return transfer(attached->socket, latest->bytes, latest->size, false) || explain_silence(error);
}

void attached_close(struct attached *attached)
{
    close(attached->socket);
    close(attached->process);
    if (attached->child > 0)
        waitpid(attached->child, NULL, 0);
}
