#include "arch/x86_64/sleds.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* An entry of the list, since clang 11. Each distance is from the field that holds it. */
struct sled {
    intptr_t to_sled;
    intptr_t to_function;
    uint8_t kind;
    uint8_t unused[15];
};

enum { SLED_OF_RETURN = 1, SLED_OF_TAIL_CALL = 2 };
enum { SLED_SIZE = 11, SLED_CALL_SIZE = 5, SLED_PAGE_SIZE = 4096 };
enum {
    X86_TWO_BYTE_OPCODE = 0x0f,
    X86_SHORT_JUMP_IF = 0x70, /* the condition is in the low four bits; bit 0 negates it */
    X86_RETURN = 0xc3,
    X86_BREAKPOINT = 0xcc,
    X86_CALL = 0xe8,
    X86_JUMP = 0xe9,
    X86_SHORT_JUMP = 0xeb,
};

/* The linker bounds the list. Both are NULL in a module without sleds. */
extern const struct sled sleds_start[] __asm__("__start_xray_instr_map") __attribute__((weak));
extern const struct sled sleds_end[] __asm__("__stop_xray_instr_map") __attribute__((weak));
extern const uint8_t sleds_entry_hook[] __asm__("__fentry__");
extern const uint8_t sleds_return_hook[] __asm__("__lapse_return__");
/* gcc drops the visibility of a renamed declaration. */
__asm__(".weak __start_xray_instr_map, __stop_xray_instr_map\n"
        ".hidden __start_xray_instr_map, __stop_xray_instr_map");

/* What a sled becomes. */
struct sled_patch {
    size_t size; /* 0 to leave it alone */
    uint8_t bytes[SLED_SIZE + 2];
};

/* The pages that are writable at the moment. */
struct code_writer {
    uintptr_t start, end;
    int memory_file; /* -1 unless code may not be made writable */
};

/* A function that is left out has sleds too, but no call to the entry hook at its start. */
static bool calls_entry_hook(const uint8_t *function, const uint8_t *sled)
{
    enum { LONGEST_PADDING = 128 };
    size_t length = (size_t)smaller_of((uintptr_t)sled - (uintptr_t)function, LONGEST_PADDING);
    for (size_t end = SLED_CALL_SIZE; end <= length; end++) {
        int32_t distance;
        memcpy(&distance, function + end - sizeof distance, sizeof distance);
        if ((uintptr_t)function + end + (uintptr_t)(intptr_t)distance ==
            (uintptr_t)sleds_entry_hook)
            return true;
    }
    return false;
}

static void add_to_patch(struct sled_patch *patch, const void *bytes, size_t size)
{
    memcpy(patch->bytes + patch->size, bytes, size);
    patch->size += size;
}

/* The hook tells a return from a tail call by the instruction that follows it, at `opcode`. */
static void add_hook_to_patch(struct sled_patch *patch, const uint8_t *sled, uint8_t opcode)
{
    uint8_t call[SLED_CALL_SIZE + 1] = {X86_CALL, 0, 0, 0, 0, opcode};
    uint32_t distance =
        (uint32_t)((uintptr_t)sleds_return_hook - ((uintptr_t)sled + patch->size + SLED_CALL_SIZE));
    memcpy(call + 1, &distance, sizeof distance);
    add_to_patch(patch, call, sizeof call);
}

/*
 * Before clang 19, the jump after a sled may be conditional. That becomes a jump over the rest on
 * the opposite condition, the hook, and a plain jump that ends in the old one's distance.
 */
static struct sled_patch patch_of_tail_call(const uint8_t *sled)
{
    struct sled_patch patch = {0, {0}};
    const uint8_t *jump = sled + SLED_SIZE;
    bool is_long = jump[0] == X86_TWO_BYTE_OPCODE;
    if (is_long || (jump[0] & 0xf0) == X86_SHORT_JUMP_IF) {
        uint8_t skip[] = {(uint8_t)(X86_SHORT_JUMP_IF | ((jump[is_long] & 0x0f) ^ 1)),
                          is_long ? SLED_SIZE + 4 : SLED_SIZE};
        add_to_patch(&patch, skip, sizeof skip);
        /* No-ops of five and four bytes. */
        add_to_patch(&patch, is_long ? "\x0f\x1f\x44\0\0" : "\x0f\x1f\x40\0", is_long ? 5 : 4);
        add_hook_to_patch(&patch, sled, is_long ? X86_JUMP : X86_SHORT_JUMP);
    } else if (jump[0] != X86_BREAKPOINT) { /* a debugger's, which may hide a condition */
        add_to_patch(&patch, "\x66\x0f\x1f\x44\0\0", 6);
        add_hook_to_patch(&patch, sled, jump[0]);
    }
    return patch;
}

/* The first byte is checked, because a linker that merges equal functions may list a sled twice. */
static struct sled_patch patch_of_sled(uint8_t kind, const uint8_t *sled)
{
    struct sled_patch patch = {0, {0}};
    if (kind == SLED_OF_TAIL_CALL && sled[0] == X86_SHORT_JUMP)
        return patch_of_tail_call(sled);
    if (kind == SLED_OF_RETURN && sled[0] == X86_RETURN)
        add_hook_to_patch(&patch, sled, X86_RETURN);
    return patch;
}

static void protect_written_code(struct code_writer *writer)
{
    if (writer->end != 0)
        mprotect((void *)writer->start, writer->end - writer->start, PROT_READ | PROT_EXEC);
    writer->start = writer->end = 0;
}

/* The pages stay executable, since this very code may be in them. */
static bool make_code_writable(struct code_writer *writer, uintptr_t start, uintptr_t end)
{
    if (start >= writer->start && end <= writer->end)
        return true;
    protect_written_code(writer);
    start &= ~(uintptr_t)(SLED_PAGE_SIZE - 1);
    end = (end + SLED_PAGE_SIZE - 1) & ~(uintptr_t)(SLED_PAGE_SIZE - 1);
    if (mprotect((void *)start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    writer->start = start;
    writer->end = end;
    return true;
}

/* Where no page may be both writable and executable, it is written as a debugger would do it. */
static bool write_code(struct code_writer *writer, uint8_t *code, const struct sled_patch *patch)
{
    if (writer->memory_file < 0) {
        if (make_code_writable(writer, (uintptr_t)code, (uintptr_t)code + patch->size)) {
            memcpy(code, patch->bytes, patch->size);
            return true;
        }
        writer->memory_file = open("/proc/self/mem", O_WRONLY | O_CLOEXEC);
    }
    return pwrite(writer->memory_file, patch->bytes, patch->size, (off_t)(uintptr_t)code) ==
           (ssize_t)patch->size;
}

bool sleds_add_hooks(void)
{
    struct code_writer writer = {0, 0, -1};
    bool succeeded = true;
    for (const struct sled *sled = sleds_start; succeeded && sled != sleds_end; sled++) {
        uint8_t *code = (uint8_t *)((uintptr_t)&sled->to_sled + (uintptr_t)sled->to_sled);
        uintptr_t function = (uintptr_t)&sled->to_function + (uintptr_t)sled->to_function;
        struct sled_patch patch = patch_of_sled(sled->kind, code);
        if (patch.size != 0 && calls_entry_hook((const uint8_t *)function, code))
            succeeded = write_code(&writer, code, &patch);
    }
    protect_written_code(&writer);
    if (writer.memory_file >= 0)
        close(writer.memory_file);
    return succeeded;
}
