#include "symbols/disassembly.h"

#include "cli/helper.h"
#include "symbols/demangle.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_INSTRUCTION = 16 };

/* The first row is for any other machine. */
static const struct disassembler {
    uint16_t machine;
    const char *program;
    const char *package;
} disassemblers[] = {
    {EM_NONE, "objdump", "binutils"},
#if !defined(__x86_64__) && !defined(__i386__)
    {EM_X86_64, "x86_64-linux-gnu-objdump", "binutils-x86-64-linux-gnu"},
#endif
#ifndef __aarch64__
    {EM_AARCH64, "aarch64-linux-gnu-objdump", "binutils-aarch64-linux-gnu"},
#endif
#ifndef __arm__
    {EM_ARM, "arm-linux-gnueabihf-objdump", "binutils-arm-linux-gnueabihf"},
#endif
};

static bool run_objdump(const struct code *code, const struct code_piece *piece, FILE *input,
                        FILE *output, struct error *error)
{
    const struct disassembler *tool = &disassemblers[0];
    for (size_t i = 1; i < COUNT_OF(disassemblers); i++)
        if (disassemblers[i].machine == code->machine)
            tool = &disassemblers[i];
    char start[48];
    char stop[48];
    snprintf(start, sizeof start, "--start-address=0x%" PRIx64, piece->address);
    snprintf(stop, sizeof stop, "--stop-address=0x%" PRIx64,
             piece->address + piece->size + LONGEST_INSTRUCTION);
    const char *command[16] = {tool->program, "-dwz", "--no-show-raw-insn", start, stop};
    size_t count = 5;
    if (code->machine == EM_X86_64 || code->machine == EM_386)
        command[count++] = "-Mintel";
    if (piece->section) {
        command[count++] = "-rj";
        command[count++] = piece->section;
    }
    command[count] = code->path;
    return helper_run(command, tool->package, input, output, error);
}

static bool is_of_symbol(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$';
}

static void print_short_name(FILE *to, const char *start, size_t length)
{
    char *symbol = strndup(start, length);
    char *full = symbol ? symbol_full_name(symbol) : NULL;
    char *brief = full ? symbol_short_name(full) : NULL;
    if (brief)
        fputs(brief, to);
    else
        fwrite(start, 1, length, to);
    free(brief);
    free(full);
    free(symbol);
}

/* Objdump's own demangling would give each jump a signature of several lines. */
static char *readable_text(const char *text, const char *own_symbol)
{
    enum { MNEMONIC_WIDTH = 7 };
    char *result = NULL;
    size_t size;
    FILE *to = open_memstream(&result, &size);
    if (!to)
        return NULL;
    const size_t own_length = strlen(own_symbol);
    bool is_first_gap = true;
    for (const char *at = text; *at;) {
        size_t length = strspn(at, " \t\n");
        if (length > 0 && at[length]) {
            bool is_aligned = is_first_gap && at - text < MNEMONIC_WIDTH;
            fprintf(to, "%*s", is_aligned ? MNEMONIC_WIDTH - (int)(at - text) : 1, "");
            is_first_gap = false;
        } else if (*at == '<' && strncmp(at + 1, own_symbol, own_length) == 0 &&
                   at[1 + own_length] == '+') {
            fputc('<', to);
            length = 1 + own_length;
        } else if (length == 0) {
            for (length = 1; is_of_symbol(*at) && is_of_symbol(at[length]);)
                length++;
            if (strncmp(at, "_Z", 2) == 0)
                print_short_name(to, at, length);
            else
                fwrite(at, 1, length, to);
        }
        at += length;
    }
    if (fclose(to) == 0)
        return result;
    free(result);
    return NULL;
}

static bool read_instructions(struct disassembly *disassembly, FILE *listing)
{
    const struct code_piece *piece = &disassembly->piece;
    char *line = NULL;
    bool succeeded = true;
    for (size_t room = 0; succeeded && getline(&line, &room, listing) >= 0;) {
        char *rest;
        struct instruction instruction = {.address = strtoull(line, &rest, 16)};
        if (rest == line || strncmp(rest, ":\t", 2) != 0 ||
            instruction.address - piece->address >= piece->size)
            continue;
        /* In stripped code, objdump counts from whichever symbol is nearest, which misleads. */
        char *target = piece->symbol[0] ? NULL : strchr(rest, '<');
        if (target && strstr(target, "+0x"))
            *target = '\0';
        instruction.text = readable_text(rest + 2, piece->symbol);
        succeeded = instruction.text && ARRAY_APPEND(disassembly->instructions, instruction);
        if (!succeeded)
            free(instruction.text);
    }
    free(line);
    return succeeded;
}

bool disassembly_read(struct disassembly *disassembly, const struct code *code, struct error *error)
{
    FILE *nothing = fopen("/dev/null", "re");
    FILE *listing = nothing ? tmpfile() : NULL;
    bool succeeded = listing
                         ? run_objdump(code, &disassembly->piece, nothing, listing, error) &&
                               (read_instructions(disassembly, listing) || fail_for_memory(error))
                         : fail(error, "cannot write a temporary file: %s.", strerror(errno));
    if (nothing)
        fclose(nothing);
    if (listing)
        fclose(listing);
    if (!succeeded || disassembly->instructions.count > 0)
        return succeeded;
    fail(error, "%s has no code at 0x%" PRIx64 ".", code->path, disassembly->piece.address);
    return advise(error, "Give the binary that ran, not a file of debug info or another build.");
}

uint32_t disassembly_find(const struct disassembly *disassembly, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = disassembly->instructions.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (disassembly->instructions.at[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void disassembly_free(struct disassembly *disassembly)
{
    for (uint32_t i = 0; i < disassembly->instructions.count; i++)
        free(disassembly->instructions.at[i].text);
    free(disassembly->instructions.at);
}
