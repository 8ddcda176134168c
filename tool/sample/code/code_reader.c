#include "sample/code/code_reader.h"

void code_reader_start(struct code_reader *code, const address_space *space, uint32_t pid,
                       uint32_t tid)
{
    code->space = space;
    code->memory.pid = pid;
    code->memory.tid = tid;
    code->checked_module = NULL;
    code->serial++;
}

uint32_t code_point_at(struct code_reader *code, uint64_t address)
{
    struct recent_point *recent = &code->recent[address % RECENT_POINTS];
    if (recent->address == address && recent->serial == code->serial)
        return recent->point;
    const struct code_mapping *mapping = address_space_find(code->space, address);
    uint32_t point =
        mapping ? modules_point(code->modules, mapping->module,
                                address - mapping->start + mapping->file_offset, code->memory.pid)
                : NO_INDEX;
    *recent = (struct recent_point){address, code->serial, point};
    return point;
}

uint32_t code_zone_at(struct code_reader *code, uint64_t address)
{
    uint32_t point = code_point_at(code, address);
    return point == NO_INDEX ? NO_INDEX : code->modules->points.at[point].zone;
}

static Elf *file_at(struct code_reader *code, uint64_t address)
{
    const struct code_mapping *mapping = address_space_find(code->space, address);
    if (!mapping)
        return NULL;
    /* Checking the file takes a system call, so once for each sample has to do. */
    Elf *file = mapping->module->binary.table.elf;
    if (file && code->checked_module == mapping->module)
        return file;
    file = modules_file(code->modules, mapping->module, code->memory.pid);
    code->checked_module = file ? mapping->module : code->checked_module;
    return file;
}

bool code_is_in_file(struct code_reader *code, uint64_t address)
{
    return file_at(code, address) != NULL;
}

bool code_copy(struct code_reader *code, uint64_t address, int64_t from, uint8_t *bytes,
               size_t size)
{
    const struct code_mapping *mapping = address_space_find(code->space, address);
    uint64_t wanted = address + (uint64_t)from;
    memset(bytes, 0, size);
    uint64_t start = mapping ? larger_of(wanted, mapping->start) : 0;
    uint64_t end = mapping ? smaller_of(wanted + size, mapping->end) : 0;
    if (start >= end)
        return false;
    size_t file_size;
    const char *file = elf_rawfile(file_at(code, address), &file_size);
    if (!file)
        return process_memory_read(&code->memory, start, bytes + (start - wanted), end - start) > 0;
    uint64_t offset = start - mapping->start + mapping->file_offset;
    if (offset < file_size)
        memcpy(bytes + (start - wanted), file + offset,
               smaller_of(end - start, file_size - offset));
    return offset < file_size;
}

uint64_t code_entry_near(struct code_reader *code, uint64_t address)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file_at(code, address), &header) || header.e_entry == 0)
        return 0;
    uint32_t point = code_point_at(code, address);
    return point == NO_INDEX ? 0
                             : address - code->modules->points.at[point].address + header.e_entry;
}
