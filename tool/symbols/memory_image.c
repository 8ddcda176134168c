#include "symbols/memory_image.h"

#include "profile/arithmetic.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 32, LARGEST_IMAGE = 1 << 28 };

static bool read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size)
{
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)(uintptr_t)address, size};
    return process_vm_readv((pid_t)pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* glibc's loader adds the library's place to the addresses in its dynamic segment. */
static void undo_loading(ElfW(Dyn) * entries, size_t count, uint64_t bias, uint64_t end)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i].d_un.d_ptr - bias < end)
            entries[i].d_un.d_ptr -= bias;
}

static bool copy_segment(uint32_t pid, const ElfW(Phdr) * segment, uint64_t bias, int file)
{
    if (segment->p_filesz > LARGEST_IMAGE || segment->p_offset > LARGEST_IMAGE)
        return false;
    void *bytes = malloc(segment->p_filesz + 1);
    bool is_read = bytes && read_memory(pid, bias + segment->p_vaddr, bytes, segment->p_filesz);
    if (is_read && segment->p_type == PT_DYNAMIC)
        undo_loading(bytes, segment->p_filesz / sizeof(ElfW(Dyn)), bias, LARGEST_IMAGE);
    bool is_copied = is_read && pwrite(file, bytes, segment->p_filesz, (off_t)segment->p_offset) ==
                                    (ssize_t)segment->p_filesz;
    free(bytes);
    return is_copied;
}

int memory_image_copy(uint32_t pid, uint64_t start)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MOST_SEGMENTS] = {0};
    if (!read_memory(pid, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *segments ||
        header.e_phnum > MOST_SEGMENTS ||
        !read_memory(pid, start + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return -1;
    uint64_t bias = start;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (segments[i].p_type == PT_LOAD && segments[i].p_offset == 0)
            bias = start - segments[i].p_vaddr;
    int file = memfd_create("image", MFD_CLOEXEC);
    if (file < 0)
        return -1;
    /* The dynamic segment lies inside a loaded one, and is written over it. */
    static const uint32_t types[] = {PT_LOAD, PT_DYNAMIC};
    bool is_copied = true;
    for (size_t type = 0; type < COUNT_OF(types); type++)
        for (size_t i = 0; is_copied && i < header.e_phnum; i++)
            if (segments[i].p_type == types[type])
                is_copied = copy_segment(pid, &segments[i], bias, file);
    /* Sections are not loaded. */
    header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
    if (is_copied && pwrite(file, &header, sizeof header, 0) == sizeof header)
        return file;
    close(file);
    return -1;
}
