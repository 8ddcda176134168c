#include "run/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_stream(int descriptor)
{
    struct stat entry;
    return fstat(descriptor, &entry) == 0 && (S_ISFIFO(entry.st_mode) || S_ISSOCK(entry.st_mode));
}

/* A shell turns <(COMMAND) into such a path, which may be the end of a longer word. */
static bool names_pipe_to_read(const char *word)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = strstr(word, folders[i]);
        int descriptor = path ? (int)strtol(path + strlen(folders[i]), NULL, 10) : 0;
        if (descriptor > STDERR_FILENO && is_stream(descriptor) &&
            (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
            return true;
    }
    return false;
}

/* Output is left alone, or each run would write over the last one's. */
static bool is_input(int descriptor)
{
    return fcntl(descriptor, F_GETFD) == 0 &&
           (descriptor == STDIN_FILENO || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY);
}

static bool find_files(struct input *input, struct error *error)
{
    DIR *listing = opendir("/proc/self/fd");
    if (!listing) {
        fail(error, "cannot list the program's input in /proc/self/fd: %s.", strerror(errno));
        return advise(error, "Mount /proc, or leave out --repeat.");
    }
    bool succeeded = true;
    for (const struct dirent *item; succeeded && (item = readdir(listing));) {
        int descriptor = item->d_name[0] == '.' ? -1 : (int)strtol(item->d_name, NULL, 10);
        off_t start = is_input(descriptor) ? lseek(descriptor, 0, SEEK_CUR) : -1;
        succeeded = start < 0 || ARRAY_APPEND(input->files, (struct input_file){descriptor, start});
    }
    closedir(listing);
    return succeeded || fail_for_memory(error);
}

bool input_open(struct input *input, char **command, struct error *error)
{
    *input = (struct input){0};
    for (char **word = command; *word; word++) {
        if (names_pipe_to_read(*word)) {
            fail(error, "'%s' is a pipe, so only the first run could read it.", *word);
            return advise(error, "Save it in a file, or pipe it to standard input.");
        }
    }
    if (!find_files(input, error))
        return false;
    input->is_replayed = is_stream(STDIN_FILENO) && replay_open(&input->replay, error);
    return input->is_replayed || !is_stream(STDIN_FILENO);
}

bool input_start(struct input *input, struct error *error)
{
    for (uint32_t i = 0; i < input->files.count; i++)
        lseek(input->files.at[i].descriptor, input->files.at[i].start, SEEK_SET);
    return !input->is_replayed || replay_start(&input->replay, error);
}

bool input_stop(struct input *input, struct error *error)
{
    return !input->is_replayed || replay_stop(&input->replay, error);
}

void input_close(struct input *input)
{
    if (input->is_replayed)
        replay_close(&input->replay);
    free(input->files.at);
}
