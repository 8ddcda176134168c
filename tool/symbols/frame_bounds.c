#include "symbols/frame_bounds.h"

#include <dwarf.h>
#include <string.h>

struct frames {
    const unsigned char *identity; /* of the ELF file: its word size and byte order */
    Elf_Data data;
    uint64_t address; /* of the data */
};

struct cursor {
    const uint8_t *at, *end;
};

/* Knows the encodings of fixed size, which are all that linkers leave here. */
static bool read_pointer(const struct frames *frames, struct cursor *cursor, uint8_t encoding,
                         uint64_t *value)
{
    uint8_t width = encoding & 7;
    size_t size = width == DW_EH_PE_absptr ? (frames->identity[EI_CLASS] == ELFCLASS64 ? 8 : 4)
                                           : (size_t)1 << (width - 1);
    if (size < 2 || size > sizeof *value || cursor->end - cursor->at < (ptrdiff_t)size)
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value =
            *value << 8 | cursor->at[frames->identity[EI_DATA] == ELFDATA2MSB ? i : size - 1 - i];
    uint64_t sign = encoding & DW_EH_PE_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    *value = (*value ^ sign) - sign;
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        *value += frames->address + (uint64_t)(cursor->at - (const uint8_t *)frames->data.d_buf);
    cursor->at += size;
    return true;
}

/* Each letter of the augmentation has its data in turn, and that of R is the encoding. */
static uint8_t encoding_of_addresses(const struct frames *frames, const Dwarf_CIE *common)
{
    if (common->augmentation[0] != 'z')
        return DW_EH_PE_absptr;
    struct cursor cursor = {common->augmentation_data,
                            common->augmentation_data + common->augmentation_data_size};
    for (const char *letter = common->augmentation + 1; *letter && cursor.at < cursor.end;
         letter++) {
        uint8_t encoding = strchr("RPL", *letter) ? *cursor.at++ : 0;
        uint64_t personality;
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !read_pointer(frames, &cursor, encoding, &personality))
            return DW_EH_PE_omit;
    }
    return DW_EH_PE_absptr;
}

static bool load_frames(const struct symbol_table *table, struct frames *frames, uint64_t address)
{
    frames->address = address;
    frames->data = (Elf_Data){.d_type = ELF_T_BYTE, .d_version = EV_CURRENT};
    frames->data.d_buf = (void *)symbol_table_bytes(table, address, &frames->data.d_size);
    return frames->data.d_buf != NULL;
}

/* A static program may lack the segment, and a program without sections has only that. */
static bool find_frames(const struct symbol_table *table, struct frames *frames)
{
    GElf_Shdr section;
    if (symbol_table_section(table, ".eh_frame", &section) &&
        load_frames(table, frames, section.sh_addr)) {
        if (section.sh_size < frames->data.d_size)
            frames->data.d_size = section.sh_size;
        return true;
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(table->elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME || !load_frames(table, frames, segment.p_vaddr) ||
            frames->data.d_size < 4)
            continue;
        /* A version and three encodings come first, and then the address of .eh_frame. */
        const uint8_t *header = frames->data.d_buf;
        struct cursor cursor = {header + 4, header + frames->data.d_size};
        uint64_t address;
        return read_pointer(frames, &cursor, header[1], &address) &&
               load_frames(table, frames, address);
    }
    return false;
}

/* x86-64's rules at a function's start: the return address is on top of the stack. */
static bool starts_as_function(const uint8_t *rules, const uint8_t *end)
{
    static const uint8_t usual[] = {DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1};
    if (end - rules < (ptrdiff_t)sizeof usual || memcmp(rules, usual, sizeof usual) != 0)
        return false;
    for (rules += sizeof usual; rules < end && *rules == DW_CFA_nop;)
        rules++;
    return rules == end;
}

static bool changes_first_rules(struct cursor rules)
{
    uint8_t first = rules.at < rules.end ? *rules.at : DW_CFA_nop;
    return first > DW_CFA_advance_loc4 && (first <= DW_CFA_advance_loc || first >= DW_CFA_offset);
}

/* What a common entry says, beside the encoding in its lowest byte. */
enum { HAS_AUGMENTATION = 1 << 8, HAS_HANDLERS = 1 << 9, STARTS_AS_FUNCTION = 1 << 10 };

static uint32_t read_common_entry(const struct frames *frames, const Dwarf_CIE *common)
{
    return encoding_of_addresses(frames, common) |
           (common->augmentation[0] == 'z' ? HAS_AUGMENTATION : 0U) |
           (strchr(common->augmentation, 'L') ? HAS_HANDLERS : 0U) |
           (starts_as_function(common->initial_instructions, common->initial_instructions_end)
                ? STARTS_AS_FUNCTION
                : 0U);
}

void frame_bounds_visit(const struct symbol_table *table,
                        bool (*visit)(struct frame_bounds bounds, void *context), void *context)
{
    struct frames frames = {.identity = (unsigned char *)elf_getident(table->elf, NULL)};
    if (!frames.identity || !find_frames(table, &frames))
        return;
    struct index_map commons = {0}; /* by their places */
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next;
         dwarf_next_cfi(frames.identity, &frames.data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            uint32_t *common = index_map_slot(&commons, at);
            if (common)
                *common = read_common_entry(&frames, &entry.cie);
            continue;
        }
        uint32_t common = index_map_get(&commons, entry.fde.CIE_pointer);
        struct cursor cursor = {entry.fde.start, entry.fde.end};
        struct frame_bounds bounds = {.has_handlers = common & HAS_HANDLERS};
        if (!read_pointer(&frames, &cursor, (uint8_t)common, &bounds.address) ||
            !read_pointer(&frames, &cursor, common & 0xf, &bounds.size) || bounds.size == 0)
            continue;
        if ((common & HAS_AUGMENTATION) && cursor.at < cursor.end)
            cursor.at += 1 + *cursor.at;
        bounds.starts_as_function = (common & STARTS_AS_FUNCTION) && !changes_first_rules(cursor);
        if (!visit(bounds, context))
            break;
    }
    index_map_free(&commons);
}

static bool add_unnamed(struct frame_bounds bounds, void *context)
{
    struct symbol_table *table = context;
    struct symbol function = {.offset = symbol_table_offset(table, bounds.address), bounds.size};
    return ARRAY_APPEND(table->unnamed, function);
}

void frame_bounds_read(struct symbol_table *table)
{
    frame_bounds_visit(table, add_unnamed, table);
    symbols_sort(&table->unnamed);
}
