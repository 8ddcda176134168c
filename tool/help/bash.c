/* Completion for bash: a table of each command's values, and one function that reads it. */
#include "help/values.h"
#include "help/writers.h"

static const char *const kind_names[VALUE_KINDS] = {
    [VALUE_TEXT] = "TEXT", [VALUE_FILE] = "FILE",     [VALUE_FOLDER] = "FOLDER",
    [VALUE_PID] = "PID",   [VALUE_SOURCE] = "SOURCE", [VALUE_COMMAND] = "COMMAND"};

/* Bash splits --view=tree into three words. It works without the bash-completion package. */
static const char completer[] =
    "_lapse_offer() {\n"
    "    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen \"$@\" -- \"$word\")\n"
    "}\n"
    "\n"
    "_lapse() {\n"
    "    local word=$2 at count=0 kind='' given awaited='' has_options=1 rest='' operands=()\n"
    "    local -A options=()\n"
    "    COMPREPLY=()\n"
    "    [[ $word == = ]] && word=''\n"
    "    if ((COMP_CWORD == 1)); then\n"
    "        _lapse_offer -W \"$(_lapse_commands) --help --version\"\n"
    "        return\n"
    "    fi\n"
    "    _lapse_describe \"${COMP_WORDS[1]}\"\n"
    "    for ((at = 2; at < COMP_CWORD; at++)); do\n"
    "        given=${COMP_WORDS[at]}\n"
    "        if [[ $given == [=:] || ${COMP_WORDS[at - 1]} == [=:] && -z $awaited ]]; then\n"
    "            continue\n"
    "        elif [[ $awaited ]]; then\n"
    "            awaited=''\n"
    "        elif [[ $given == -- ]]; then\n"
    "            has_options=''\n"
    "        elif [[ $has_options && $given == -?* ]]; then\n"
    "            awaited=${options[$given]-}\n"
    "        elif [[ ${operands[count]-} == COMMAND ]]; then\n"
    "            break\n"
    "        else\n"
    "            count=$((count + 1))\n"
    "        fi\n"
    "    done\n"
    "    kind=${awaited:-${operands[count]-$rest}}\n"
    "    if [[ -z $awaited && $has_options && $at == \"$COMP_CWORD\" && ($word == -* || -z $kind) "
    "]]; then\n"
    "        _lapse_offer -W \"${!options[*]}\"\n"
    "        return\n"
    "    elif [[ $kind == COMMAND ]] && declare -F _command_offset >/dev/null; then\n"
    "        _command_offset \"$at\"\n"
    "        return\n"
    "    fi\n"
    "    [[ $kind == COMMAND ]] && ((at < COMP_CWORD)) && kind=FILE\n"
    "    case $kind in\n"
    "    FILE | SOURCE) compopt -o filenames && _lapse_offer -f ;;&\n"
    "    PID | SOURCE) _lapse_offer -W \"$(\"$1\" ps 2>/dev/null | awk '$1 + 0 { print $1 }')\" "
    ";;\n"
    "    FOLDER) compopt -o filenames && _lapse_offer -d ;;\n"
    "    COMMAND) compopt -o filenames && _lapse_offer -c ;;\n"
    "    FILE | TEXT) ;;\n"
    "    *) _lapse_offer -W \"${kind//|/ }\" ;;\n"
    "    esac\n"
    "}\n"
    "\n"
    "complete -F _lapse lapse\n";

static void print_bash_kind(FILE *to, struct value value)
{
    if (value.kind == VALUE_CHOICE)
        fprintf(to, "'%.*s'", (int)value.word.length, value.word.bytes);
    else
        fputs(kind_names[value.kind], to);
}

static void print_bash_option(FILE *to, const char *dashes, int length, const char *name,
                              const struct command_option *option)
{
    fprintf(to, "        options[%s%.*s]=", dashes, length, name);
    if (option_needs_value(option))
        print_bash_kind(to, value_of_option(option));
    fputc('\n', to);
}

static void print_bash_command(FILE *to, const struct command *command)
{
    struct value value;
    fprintf(to, "    %s)\n", command->name);
    for (size_t i = 0; i <= command->option_count; i++) {
        const struct command_option *option =
            i < command->option_count ? &command->options[i] : &help_option;
        print_bash_option(to, "--", -1, option->name, option);
        if (option->letter)
            print_bash_option(to, "-", 1, &option->letter, option);
    }
    for (const char *rest = command->operands; value_of_next_operand(command, &rest, &value);) {
        bool is_rest = value.repeats && value.kind != VALUE_COMMAND;
        fputs(is_rest ? "        rest=" : "        operands+=(", to);
        print_bash_kind(to, value);
        fputs(is_rest ? "\n" : ")\n", to);
    }
    fputs("        ;;\n", to);
}

void bash_write_completion(FILE *to, struct command_list commands)
{
    fputs("# Completion of lapse for bash, made by `lapse --write-help`.\n\n"
          "_lapse_commands() {\n    echo",
          to);
    for (size_t i = 0; i < commands.count; i++)
        fprintf(to, " %s", commands.at[i]->name);
    fputs("\n}\n\n_lapse_describe() {\n    case $1 in\n", to);
    for (size_t i = 0; i < commands.count; i++)
        print_bash_command(to, commands.at[i]);
    fprintf(to, "    esac\n}\n\n%s", completer);
}
