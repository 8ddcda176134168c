#include "help/help.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *to, struct command_list commands);
} files[] = {
    {"lapse.1", man_write_overview},
    {"lapse.bash", bash_write_completion},
    {"_lapse", zsh_write_completion},
};

static bool close_file(FILE *file, const char *path, struct error *error)
{
    bool is_written = file && !ferror(file);
    if (file && fclose(file) == 0 && is_written)
        return true;
    fail(error, "cannot write '%s': %s.", path, strerror(errno));
    return advise(error, "Give a folder that exists, has room, and that you can write to.");
}

bool help_write_files(struct command_list commands, const char *folder, struct error *error)
{
    char path[PATH_MAX];
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < COUNT_OF(files); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, files[i].name);
        FILE *file = fopen(path, "we");
        if (file)
            files[i].write(file, commands);
        succeeded = close_file(file, path, error);
    }
    for (size_t i = 0; succeeded && i < commands.count; i++) {
        snprintf(path, sizeof path, "%s/lapse-%s.1", folder, commands.at[i]->name);
        FILE *file = fopen(path, "we");
        if (file)
            man_write_command(file, commands.at[i]);
        succeeded = close_file(file, path, error);
    }
    return succeeded;
}
