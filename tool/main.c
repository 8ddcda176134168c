/* The `lapse` command: picks a subcommand, prints its error, and chooses the status. */
#include "cli/suggest.h"
#include "commands/commands.h"
#include "help/help.h"
#include "lapse.h"
#include "os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct command *const commands[] = {
    &run_command,   &report_command,   &top_command,     &ps_command,
    &ctl_command,   &save_command,     &cc_command,      &hotspots_command,
    &graph_command, &annotate_command, &structs_command, &export_command,
    &serve_command, &diff_command,     &merge_command,   &doctor_command};

#define PURPOSE "Shows where a C or C++ program spends its time"

static void print_overview(FILE *to)
{
    fputs("Usage: lapse COMMAND [ARGUMENTS...]\n\n" PURPOSE ".\n\nCommands:\n", to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`lapse COMMAND --help` explains one, and `lapse --version` prints the version.\n", to);
}

static const struct command *find_command(const char *name, struct error *error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        suggestion_consider(&suggestion, commands[i]->name);
    }
    suggestion_consider(&suggestion, "--help");
    suggestion_consider(&suggestion, "--version");
    fail(error, "there is no command '%s'.", name);
    if (suggestion.best)
        advise(error, "Did you mean `lapse %s`?", suggestion.best);
    else if (strchr(name, '/'))
        advise(error, "To profile a program, use `lapse run -- %s`.", name);
    else
        advise(error, "`lapse --help` lists the commands.");
    return NULL;
}

static bool dispatch(int count, char **arguments, struct invocation *invocation,
                     struct error *error)
{
    uint32_t position;
    if (find_choice("--version|-V|version", arguments[0], &position)) {
        puts("lapse " LAPSE_VERSION);
        return true;
    }
    if (count == 2 && strcmp(arguments[0], "--write-help") == 0)
        return help_write_files((struct command_list){commands, COUNT_OF(commands), PURPOSE},
                                arguments[1], error);
    bool asks_for_help = find_choice("--help|-h|help", arguments[0], &position);
    if (asks_for_help && count == 1) {
        print_overview(stdout);
        return true;
    }
    const struct command *command = find_command(arguments[asks_for_help ? 1 : 0], error);
    if (!command ||
        (!asks_for_help && !command_parse(command, count, arguments, invocation, error)))
        return false;
    if (!asks_for_help && !invocation->wants_help)
        return command->run(invocation, error);
    command_print_help(stdout, command);
    return true;
}

int main(int argc, char **argv)
{
    struct invocation invocation = {0};
    struct error error = {0};
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    os_learn_clock_shift();
    bool succeeded = dispatch(argc - 1, argv + 1, &invocation, &error);
    free(invocation.given.at);
    if (succeeded && (fflush(stdout) != 0 || ferror(stdout)))
        succeeded = fail(&error, "cannot write the output: %s.", strerror(errno));
    if (succeeded)
        return invocation.status;
    error_print(&error);
    return invocation.status != STATUS_SUCCESS ? invocation.status : STATUS_BAD_INPUT;
}
