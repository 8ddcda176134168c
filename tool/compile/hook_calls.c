#include "compile/hook_calls.h"

#include <string.h>

enum { DIRECT_CALL_SIZE = 5 };

/* The rest of a function. */
struct code {
    const unsigned char *bytes;
    uint64_t address;
    uint64_t size;
};

static uint64_t linked_address(const struct symbol_table *table, const struct symbol *function)
{
    GElf_Addr bias;
    dwfl_module_getelf(table->module, &bias);
    return function->offset + table->base - bias;
}

static uint64_t address_of(const struct symbol_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->functions.count; i++)
        if (strcmp(table->functions.at[i].name, name) == 0)
            return linked_address(table, &table->functions.at[i]);
    return 0;
}

static uint64_t number_at(const unsigned char *bytes)
{
    uint64_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* The linker either fills the word in, or leaves that to the loader with a relocation. */
static uint64_t find_got_word(Elf *elf, uint64_t value)
{
    size_t names;
    GElf_Shdr header;
    GElf_Rela relocation;
    if (value == 0 || elf_getshdrstrndx(elf, &names) != 0)
        return 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        bool is_got = name && strcmp(name, ".got") == 0;
        Elf_Data *data =
            is_got || (name && header.sh_type == SHT_RELA) ? elf_getdata(section, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;
        for (size_t at = 0; is_got && at + sizeof value <= data->d_size; at += sizeof value)
            if (number_at((unsigned char *)data->d_buf + at) == value)
                return header.sh_addr + at;
        for (int i = 0; !is_got && gelf_getrela(data, i, &relocation); i++)
            if (GELF_R_TYPE(relocation.r_info) == R_X86_64_RELATIVE &&
                (uint64_t)relocation.r_addend == value)
                return relocation.r_offset;
    }
    return 0;
}

struct hook_addresses hook_calls_find_hooks(const struct symbol_table *table)
{
    GElf_Addr bias;
    uint64_t gcc_entry = address_of(table, "__lapse_enter__");
    return (struct hook_addresses){
        gcc_entry, address_of(table, "__return__"), address_of(table, "__fentry__"),
        find_got_word(dwfl_module_getelf(table->module, &bias), gcc_entry)};
}

/* A '?' in the pattern is any byte. */
static bool starts_with(struct code code, const char *pattern)
{
    for (size_t i = 0; pattern[i]; i++)
        if (i >= code.size || (pattern[i] != '?' && (unsigned char)pattern[i] != code.bytes[i]))
            return false;
    return true;
}

/* For an instruction of this size that ends in a 32-bit distance. */
static uint64_t relative_target(struct code code, size_t size)
{
    int32_t distance;
    memcpy(&distance, code.bytes + size - sizeof distance, sizeof distance);
    return code.address + size + (uint64_t)(int64_t)distance;
}

static bool is_at(uint64_t target, uint64_t hook)
{
    return hook != 0 && target == hook;
}

/* Other code holds no hook's address behind these opcodes, so it needs no decoder. 0 if no call. */
static size_t size_of_hook_call(const struct hook_addresses *hooks, struct code code)
{
    /* call *hook@GOTPCREL(%rip), where the linker has not made it direct. */
    static const char through_got[] = "\xff\x15????";
    /* With -mcmodel=large: movabs $hook, %r10; call *%r10. */
    static const char far[] = "\x49\xba????????\x41\xff\xd2";
    /* And with -fPIC: %r10 is its own address, plus the way to the GOT, plus the way on. */
    static const char far_relative[] = "\x49\xbb????????\x4c\x8d\x15????\x4d\x01\xda"
                                       "\x49\xbb????????\x4d\x01\xda\x41\xff\xd2";
    enum { FIRST_NUMBER = 2, SECOND_NUMBER = 22 };
    if (starts_with(code, "\xe8????")) {
        uint64_t target = relative_target(code, DIRECT_CALL_SIZE);
        bool is_hook = is_at(target, hooks->gcc_entry) || is_at(target, hooks->gcc_return) ||
                       is_at(target, hooks->clang_entry);
        return is_hook ? DIRECT_CALL_SIZE : 0;
    }
    if (starts_with(code, through_got) &&
        is_at(relative_target(code, strlen(through_got)), hooks->got_entry))
        return strlen(through_got);
    if (starts_with(code, far) && is_at(number_at(code.bytes + FIRST_NUMBER), hooks->gcc_entry))
        return strlen(far);
    if (starts_with(code, far_relative) &&
        is_at(code.address + number_at(code.bytes + FIRST_NUMBER) +
                  number_at(code.bytes + SECOND_NUMBER),
              hooks->gcc_entry))
        return strlen(far_relative);
    return 0;
}

static void fill_with_no_ops(unsigned char *bytes, size_t size)
{
    static const unsigned char long_no_op[DIRECT_CALL_SIZE] = {0x0f, 0x1f, 0x44, 0x00, 0x00};
    memset(bytes, 0x90, size);
    for (size_t at = 0; at + sizeof long_no_op <= size; at += sizeof long_no_op)
        memcpy(bytes + at, long_no_op, sizeof long_no_op);
}

/* Returns 0 if the file does not hold all of it. */
static uint64_t place_in_file(const struct symbol_table *table, uint64_t address, uint64_t size)
{
    GElf_Addr bias;
    GElf_Phdr segment;
    Elf *elf = dwfl_module_getelf(table->module, &bias);
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address >= segment.p_vaddr &&
            address + size <= segment.p_vaddr + segment.p_filesz)
            return address - segment.p_vaddr + segment.p_offset;
    return 0;
}

/* clang's return hooks are added when the program starts, and only where there is an entry hook. */
void hook_calls_remove(const struct hook_addresses *hooks, const struct symbol_table *table,
                       const struct symbol *function, unsigned char *file, size_t file_size)
{
    uint64_t address = linked_address(table, function);
    uint64_t place = place_in_file(table, address, function->size);
    if (place == 0 || place + function->size > file_size)
        return;
    for (uint64_t at = 0; at < function->size; at++) {
        struct code code = {file + place + at, address + at, function->size - at};
        fill_with_no_ops(file + place + at, size_of_hook_call(hooks, code));
    }
}
