/* Manual pages, in roff with the man macros. */
#include "help/writers.h"
#include "lapse.h"

#include <ctype.h>

/* What help puts in `backquotes` is bold. Indented lines, such as a list, keep their layout. */
static void print_roff(FILE *to, const char *text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    bool is_bold = false;
    for (const char *at = text; *at; at++) {
        bool begins_line = at == text || at[-1] == '\n';
        unsigned char letter = (unsigned char)*at;
        if (begins_line && letter == '\n')
            fputs(".PP", to);
        else if (begins_line && letter == '.')
            fputs("\\&", to);
        if (letter == '`')
            fputs((is_bold = !is_bold) ? "\\fB" : "\\fR", to);
        else if (letter < COUNT_OF(escapes) && escapes[letter])
            fputs(escapes[letter], to);
        else
            fputc(letter, to);
    }
}

/* The overview's `command` is NULL. */
static void print_head(FILE *to, const char *command, const char *summary)
{
    fputs(command ? ".TH LAPSE\\-" : ".TH LAPSE", to);
    for (const char *at = command; at && *at; at++)
        fputc(toupper((unsigned char)*at), to);
    /* Options must not be hyphenated, or spread to fill a line. */
    fputs(" 1 \"\" \"lapse " LAPSE_VERSION "\" \"lapse manual\"\n.nh\n.ad l\n", to);
    fprintf(to, ".SH NAME\nlapse%s%s \\- %c", command ? "\\-" : "", command ? command : "",
            tolower((unsigned char)summary[0]));
    print_roff(to, summary + 1);
    fputs("\n.SH SYNOPSIS\n", to);
}

void man_write_overview(FILE *to, struct command_list commands)
{
    print_head(to, NULL, commands.purpose);
    fputs(".B lapse\nCOMMAND [ARGUMENTS...]\n.br\n.B lapse\n\\-\\-help|\\-\\-version\n"
          ".SH COMMANDS\n",
          to);
    for (size_t i = 0; i < commands.count; i++) {
        fprintf(to, ".TP\n.BR lapse\\-%s (1)\n", commands.at[i]->name);
        print_roff(to, commands.at[i]->summary);
        fputs(".\n", to);
    }
    fprintf(to,
            ".SH EXIT STATUS\n%d is success, %d a failed gate, and %d a wrong call or bad input.\n"
            "A command that runs a program ends with that program's status.\n"
            ".SH SEE ALSO\nThe whole manual, with the macros and the environment variables, is "
            "installed in\n.IR share/doc/lapse .\n",
            STATUS_SUCCESS, STATUS_FAILED_GATE, STATUS_BAD_INPUT);
}

static void print_option(FILE *to, const struct command_option *option)
{
    fputs(".TP\n", to);
    if (option->letter)
        fprintf(to, "\\fB\\-%c\\fR, ", option->letter);
    fputs("\\fB\\-\\-", to);
    print_roff(to, option->name);
    if (option->value) {
        fputs(option_needs_value(option) ? "\\fR \\fI" : "\\fR\\fI", to);
        print_roff(to, option->value);
    }
    fputs("\\fR\n", to);
    print_roff(to, option->help);
    fputc('\n', to);
}

void man_write_command(FILE *to, const struct command *command)
{
    print_head(to, command->name, command->summary);
    fprintf(to, "\\fBlapse %s\\fR%s", command->name, command->operands[0] ? " " : "");
    print_roff(to, command->operands);
    fputs("\n.SH DESCRIPTION\n", to);
    print_roff(to, command->summary);
    fputs(".\n", to);
    if (command->details) {
        fputs(".PP\n", to);
        print_roff(to, command->details);
        fputc('\n', to);
    }
    fputs(".SH OPTIONS\n", to);
    for (size_t i = 0; i < command->option_count; i++)
        print_option(to, &command->options[i]);
    print_option(to, &help_option);
    fputs(".SH SEE ALSO\n.BR lapse (1)\n", to);
}
