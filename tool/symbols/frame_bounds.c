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

void frame_bounds_read(struct symbol_table *table)
{
    struct frames frames = {.identity = (unsigned char *)elf_getident(table->elf, NULL)};
    if (!frames.identity || !find_frames(table, &frames))
        return;
    struct index_map encodings = {0}; /* by the place of the common entry */
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next;
         dwarf_next_cfi(frames.identity, &frames.data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            uint32_t *encoding = index_map_slot(&encodings, at);
            if (encoding)
                *encoding = encoding_of_addresses(&frames, &entry.cie);
            continue;
        }
        uint8_t encoding = (uint8_t)index_map_get(&encodings, entry.fde.CIE_pointer);
        struct cursor cursor = {entry.fde.start, entry.fde.end};
        uint64_t start, size;
        if (read_pointer(&frames, &cursor, encoding, &start) &&
            read_pointer(&frames, &cursor, encoding & 0xf, &size) && size > 0 &&
            !ARRAY_APPEND(table->unnamed,
                          (struct symbol){.offset = symbol_table_offset(table, start), size}))
            break;
    }
    index_map_free(&encodings);
    symbols_sort(&table->unnamed);
}
