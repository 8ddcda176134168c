/* lapse cc: compiles or links with every function as a zone. */
#include "commands/commands.h"
#include "compile/compiler_line.h"
#include "compile/exclusion.h"
#include "run/child.h"

#include <poll.h>
#include <stdlib.h>

enum { OPTION_EXCLUDE, OPTION_EXCLUDE_FILE, OPTION_KEEP_LTO };

static const struct command_option options[] = {
    [OPTION_EXCLUDE] = {"exclude", 0, "GLOB", "leave out functions of this name; may be repeated"},
    [OPTION_EXCLUDE_FILE] = {"exclude-file", 0, "GLOB",
                             "leave out the functions of these sources or headers"},
    [OPTION_KEEP_LTO] = {"keep-lto", 0, NULL, "do not turn link-time optimisation off"},
};

static bool run_compiler(char **words, int *status, struct error *error)
{
    struct child child;
    child_hold_signals(&child);
    if (!child_start(&child, words, (struct child_gate){NULL, NULL}, error))
        return false;
    while (!child.has_ended) {
        poll(&(struct pollfd){child.signals, POLLIN, 0}, 1, -1);
        child_handle_signals(&child);
    }
    *status = child_exit_status(&child);
    return true;
}

static bool run_with_hooks(struct invocation *invocation, const struct compiler_line *line,
                           exclusion_list *exclusions, struct error *error)
{
    struct toolchain toolchain;
    if (line->conflict) {
        fail(error, "%s does not work together with the hooks of `lapse cc`.", line->conflict);
        return advise(error, "Leave that option out.");
    }
    if (!toolchain_find(&toolchain, line->words[line->name_length - 1], &line->target, error))
        return false;
    const struct compiler_family *family = toolchain.family;
    word_list words = {NULL, 0, 0};
    uint32_t marks = line->compiles && !line->links ? exclusions->count : 0;
    bool fits =
        compiler_line_add_hooks(line, invocation->operands, &toolchain,
                                invocation->values[OPTION_KEEP_LTO], &words) &&
        (marks == 0 || !family->keeping_option || ARRAY_APPEND(words, family->keeping_option));
    uint32_t first_mark = words.count;
    for (uint32_t i = 0; fits && i < marks; i++)
        fits =
            ARRAY_APPEND(words, exclusion_as_option(&exclusions->at[i], family->defining_option)) &&
            words.at[words.count - 1];
    bool succeeded = ((fits && ARRAY_APPEND(words, NULL)) || fail_for_memory(error)) &&
                     run_compiler((char **)words.at, &invocation->status, error) &&
                     (invocation->status != 0 || !line->links ||
                      exclusion_apply(exclusions, line->output, error));
    for (uint32_t i = first_mark; i < words.count; i++)
        free((char *)words.at[i]);
    free(words.at);
    return succeeded;
}

static bool compile(struct invocation *invocation, struct error *error)
{
    exclusion_list exclusions = {NULL, 0, 0};
    struct compiler_line line;
    bool succeeded = compiler_line_read(&line, invocation->operands, error);
    for (uint32_t i = 0; succeeded && i < invocation->given.count; i++) {
        const struct given_option *given = &invocation->given.at[i];
        succeeded = given->index == OPTION_KEEP_LTO ||
                    exclusion_add(&exclusions, given->index == OPTION_EXCLUDE_FILE, given->value) ||
                    fail_for_memory(error);
    }
    succeeded = succeeded &&
                (line.has_inputs ? run_with_hooks(invocation, &line, &exclusions, error)
                                 : run_compiler(invocation->operands, &invocation->status, error));
    compiler_line_free(&line);
    exclusion_free(&exclusions);
    return succeeded;
}

const struct command cc_command = {
    .name = "cc",
    .operands = "[OPTIONS] COMPILER ARGUMENTS...",
    .summary = "Compile or link with every function as a zone",
    .details =
        "COMPILER is gcc, g++, clang or clang++. With Make, set CC=\"lapse cc gcc\" and\n"
        "CXX=\"lapse cc g++\". With CMake, export\n"
        "CMAKE_{C,CXX}_{COMPILER,LINKER}_LAUNCHER=\"lapse;cc\". Then use `lapse hotspots` or\n"
        "`lapse run` on the program.",
    .options = options,
    .option_count = COUNT_OF(options),
    .fewest_operands = 1,
    .most_operands = -1,
    .run = compile,
};
