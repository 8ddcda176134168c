#include "run/handed_files.h"

#include "cli/overwrite.h"
#include "run/program.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A path may be part of a word: --input=PATH, -iPATH, @PATH, or in a line for a shell. */
static void spare_word(const char *word)
{
    static const char separators[] = " \t\n=,:;@<>|&()'\"`";
    char part[PATH_MAX];
    overwrite_spare(word);
    if (word[0] == '-' && word[1] && word[1] != '-')
        overwrite_spare(word + 2);
    if (strchr(word, '='))
        overwrite_spare(strchr(word, '=') + 1);
    for (size_t length; *(word += strspn(word, separators)); word += length) {
        length = strcspn(word, separators);
        snprintf(part, sizeof part, "%.*s", (int)length, word);
        overwrite_spare(part);
    }
}

/* One that is open only for writing may be meant for the profile, as in -o /dev/fd/3. */
static void spare_inherited_files(void)
{
    static const char *const streams[] = {"standard input", "standard output", "standard error"};
    DIR *listing = opendir("/proc/self/fd");
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        overwrite_spare_open(stream, streams[stream]);
    for (const struct dirent *item; listing && (item = readdir(listing));) {
        int descriptor = (int)strtol(item->d_name, NULL, 10);
        if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY)
            overwrite_spare_open(descriptor, "a redirected input");
    }
    if (listing)
        closedir(listing);
}

void handed_files_spare(char **command)
{
    char program[PATH_MAX];
    if (program_find(command[0], program))
        overwrite_spare(program);
    for (char **word = command + 1; *word; word++)
        spare_word(*word);
    spare_inherited_files();
}
