/* Completion for zsh: a call of _arguments for each command. */
#include "help/values.h"
#include "help/writers.h"

#include <string.h>

static const char *const actions[VALUE_KINDS] = {
    [VALUE_TEXT] = " ",          [VALUE_FILE] = "_files",           [VALUE_FOLDER] = "_files -/",
    [VALUE_PID] = "_lapse_pids", [VALUE_SOURCE] = "_lapse_sources", [VALUE_COMMAND] = "_normal"};

static const char helpers[] =
    "_lapse_pids() {\n"
    "    local -a expl pids=(${(f)\"$($program ps 2>/dev/null | awk '$1 + 0 { print $1 }')\"})\n"
    "    _wanted processes expl process compadd -a pids\n"
    "}\n"
    "\n"
    "_lapse_sources() {\n"
    "    _alternative 'files:profile:_files' 'processes:process:_lapse_pids'\n"
    "}\n"
    "\n"
    "local program=$words[1]\n";

/* For a field of a specification, inside single quotes. */
static void print_zsh_text(FILE *to, struct text text)
{
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        if (*at == '\'')
            fputs("'\\''", to);
        else if (*at != '`')
            fprintf(to, "%s%c", strchr("[]:\\", *at) ? "\\" : "", *at);
    }
}

static void print_zsh_value(FILE *to, struct value value)
{
    fputc(':', to);
    print_zsh_text(to, value.word);
    if (value.kind != VALUE_CHOICE) {
        fprintf(to, ":%s", actions[value.kind]);
        return;
    }
    fputs(":(", to);
    for (size_t i = 0; i < value.word.length; i++)
        fputc(value.word.bytes[i] == '|' ? ' ' : value.word.bytes[i], to);
    fputc(')', to);
}

/* The parser takes any option more than once. */
static void print_zsh_option(FILE *to, const struct command_option *option)
{
    fputs(" \\\n        '*'", to);
    if (option->letter)
        fprintf(to, "{-%c%s,", option->letter, option->value ? "+" : "");
    fprintf(to, "--%s%s%s'[", option->name, option_needs_value(option) ? "=" : "",
            option->letter ? "}" : "");
    print_zsh_text(to, text_of_string(option->help));
    fputc(']', to);
    if (option_needs_value(option))
        print_zsh_value(to, value_of_option(option));
    fputc('\'', to);
}

static void print_zsh_command(FILE *to, const struct command *command)
{
    struct value value;
    /* With -A, options end where another program's line begins. */
    fprintf(to, "%s)\n    _arguments -S%s", command->name,
            command->most_operands < 0 ? " -A '-*'" : "");
    for (size_t i = 0; i < command->option_count; i++)
        print_zsh_option(to, &command->options[i]);
    print_zsh_option(to, &help_option);
    for (const char *rest = command->operands; value_of_next_operand(command, &rest, &value);) {
        fprintf(to, " \\\n        '%s",
                value.kind == VALUE_COMMAND ? "*::"
                : value.repeats             ? "*"
                                            : "");
        print_zsh_value(to, value);
        fputc('\'', to);
    }
    fputs("\n    ;;\n", to);
}

void zsh_write_completion(FILE *to, struct command_list commands)
{
    fprintf(to, "#compdef lapse\n# Made by `lapse --write-help`.\n\n%slocal -a subcommands=(\n",
            helpers);
    for (size_t i = 0; i < commands.count; i++) {
        fprintf(to, "    '%s:", commands.at[i]->name);
        print_zsh_text(to, text_of_string(commands.at[i]->summary));
        fputs("'\n", to);
    }
    fputs(")\n"
          "if ((CURRENT == 2)); then\n"
          "    [[ $PREFIX == -* ]] && subcommands=(--help --version)\n"
          "    _describe command subcommands\n"
          "    return\n"
          "fi\n"
          "shift words\n"
          "((CURRENT--))\n"
          "case $words[1] in\n",
          to);
    for (size_t i = 0; i < commands.count; i++)
        print_zsh_command(to, commands.at[i]);
    fputs("esac\n", to);
}
