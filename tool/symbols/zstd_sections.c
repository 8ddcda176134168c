#include "symbols/zstd_sections.h"

#include "cli/helper.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

/* ELFCOMPRESS_ZSTD, which <elf.h> has from glibc 2.37. */
enum { COMPRESSED_WITH_ZSTD = 2 };

bool zstd_sections_are_unreadable(Elf *elf)
{
    GElf_Chdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_WITH_ZSTD)
            return elf_compress(section, 0, 0) < 0;
    return false;
}

int zstd_sections_unpack(int descriptor, const char *path, struct error *loss)
{
    static const char *const command[] = {"objcopy", "--decompress-debug-sections",
                                          "/proc/self/fd/0", "/proc/self/fd/1", NULL};
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    bool is_packed = elf_kind(elf) == ELF_K_ELF && zstd_sections_are_unreadable(elf);
    elf_end(elf);
    if (!is_packed)
        return -1;
    struct error ignored;
    FILE *packed = fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "r");
    FILE *copy = packed ? tmpfile() : NULL;
    int unpacked = copy && helper_run(command, "binutils", packed, copy, &ignored)
                       ? fcntl(fileno(copy), F_DUPFD_CLOEXEC, 0)
                       : -1;
    if (packed)
        fclose(packed);
    if (copy)
        fclose(copy);
    if (unpacked >= 0)
        return unpacked;
    fail(loss, "the debug info in %s is compressed with zstd, and objcopy could not unpack it.",
         path);
    advise(loss, "Install binutils 2.40 or later, or build with -gz=zlib.");
    return -1;
}
