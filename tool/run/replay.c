#include "run/replay.h"

#include "cli/output.h"
#include "cli/threads.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 16 };

static bool refuse_input(int cause, struct error *error)
{
    fail(error, "cannot pass standard input on to each run: %s.", strerror(cause));
    return advise(error, "Save it in a file, and give that as the input.");
}

/* All that returns bool in the feeder returns whether to go on. */
static bool give_up(struct replay *replay, int cause)
{
    replay->failed = true;
    return refuse_input(cause, &replay->error);
}

static bool wait_until_ready(struct replay *replay, int descriptor, short event)
{
    struct pollfd sources[] = {{descriptor, event, 0}, {replay->stop, POLLIN, 0}};
    while (poll(sources, COUNT_OF(sources), -1) < 0)
        if (errno != EINTR)
            return give_up(replay, errno);
    return sources[1].revents == 0;
}

/* Moves at most `size` bytes from the source to the spool. */
static bool take(struct replay *replay, size_t size)
{
    char piece[PIECE_SIZE];
    if (!wait_until_ready(replay, replay->source, POLLIN))
        return false;
    ssize_t taken = read(replay->source, piece, size);
    if (taken < 0)
        return errno == EAGAIN || give_up(replay, errno);
    int cause = posix_write_all(fileno(replay->spool), piece, (size_t)taken);
    replay->spooled += taken;
    replay->has_ended = taken == 0;
    replay->failed = cause != 0;
    return cause == 0 || output_refuse_draft(cause, &replay->error);
}

/* Copies the start of the source to the sink, and leaves it in the source. */
static ssize_t show_start(const struct replay *replay)
{
    char piece[PIPE_BUF];
    ssize_t size = recv(replay->source, piece, sizeof piece, MSG_PEEK);
    if (size < 0 && errno == ENOTSOCK)
        return tee(replay->source, replay->sink, sizeof piece, 0);
    return size > 0 ? write(replay->sink, piece, (size_t)size) : size;
}

/*
 * Takes nothing until the program has read a first piece. A pipe of the least size has room only
 * when it is empty, which tells when that is.
 */
static bool offer_start(struct replay *replay)
{
    int usual_size = fcntl(replay->sink, F_GETPIPE_SZ);
    if (!wait_until_ready(replay, replay->source, POLLIN))
        return false;
    ssize_t size = fcntl(replay->sink, F_SETPIPE_SZ, PIPE_BUF) < 0 ? -1 : show_start(replay);
    if (size < 0)
        return give_up(replay, errno);
    if (!wait_until_ready(replay, replay->sink, POLLOUT))
        return false;
    fcntl(replay->sink, F_SETPIPE_SZ, usual_size);
    return size > 0 && take(replay, (size_t)size);
}

static bool pass_on(struct replay *replay, off_t *sent)
{
    char piece[PIECE_SIZE];
    if (!wait_until_ready(replay, replay->sink, POLLOUT))
        return false;
    ssize_t size = pread(fileno(replay->spool), piece, sizeof piece, *sent);
    size = size > 0 ? write(replay->sink, piece, (size_t)size) : -1;
    if (size < 0)
        return errno == EAGAIN || give_up(replay, errno);
    *sent += size;
    return true;
}

static void *feed(void *subject)
{
    struct replay *replay = subject;
    bool is_untouched = replay->spooled == 0;
    bool goes_on = !is_untouched || offer_start(replay);
    for (off_t sent = is_untouched ? replay->spooled : 0; goes_on;)
        goes_on = sent < replay->spooled ? pass_on(replay, &sent)
                                         : !replay->has_ended && take(replay, PIECE_SIZE);
    close(replay->sink);
    return NULL;
}

bool replay_open(struct replay *replay, struct error *error)
{
    *replay = (struct replay){.source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (replay->source < 0)
        return refuse_input(errno, error);
    replay->spool = output_open_draft(error);
    if (!replay->spool)
        close(replay->source);
    return replay->spool != NULL;
}

bool replay_start(struct replay *replay, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return refuse_input(errno, error);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    replay->sink = ends[1];
    fcntl(replay->sink, F_SETFL, O_NONBLOCK);
    replay->stop = eventfd(0, EFD_CLOEXEC);
    int cause =
        replay->stop < 0 ? errno : thread_start_without_signals(&replay->feeder, feed, replay);
    if (cause == 0)
        return true;
    close(replay->sink);
    if (replay->stop >= 0)
        close(replay->stop);
    return refuse_input(cause, error);
}

bool replay_stop(struct replay *replay, struct error *error)
{
    eventfd_write(replay->stop, 1);
    pthread_join(replay->feeder, NULL);
    close(replay->stop);
    if (replay->failed)
        *error = replay->error;
    return !replay->failed;
}

void replay_close(struct replay *replay)
{
    dup2(replay->source, STDIN_FILENO);
    close(replay->source);
    fclose(replay->spool);
}
