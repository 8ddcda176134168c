#include "symbols/whereabouts.h"

#include "os/os.h"
#include "profile/arithmetic.h"
#include "symbols/memory_image.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    struct whereabouts *found;
    const struct sought_binary *sought;
    int descriptor;
    bool is_through_process; /* and not by a path, which another file may have taken */
    bool accepts_memory, is_copy;
    bool saw_other_build;
};

/* Inode numbers are used again, so the time of the last change counts too. */
static bool may_be_the_loaded_file(const struct search *search, const struct stat *file)
{
    const struct sought_binary *sought = search->sought;
    uint64_t changed_ns =
        (uint64_t)file->st_ctim.tv_sec * NS_PER_SECOND + (uint64_t)file->st_ctim.tv_nsec;
    bool is_newer = sought->loaded_wall_ns != 0 && changed_ns > sought->loaded_wall_ns &&
                    changed_ns <= os_wall_ns();
    /* An overlay file system may put a mark of its own in the upper bits. */
    return search->is_copy ||
           ((sought->inode == 0 || (uint32_t)sought->inode == (uint32_t)file->st_ino) &&
            (search->is_through_process || !(sought->is_deleted || is_newer)));
}

static bool read_build_id(int descriptor, struct build_id *id)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    const void *bytes = NULL;
    ssize_t size = is_elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    *id = build_id_of_bytes(bytes, size);
    elf_end(elf);
    return is_elf;
}

PRINTF_LIKE(2, 3) static bool is_at(struct search *search, const char *format, ...)
{
    struct whereabouts *found = search->found;
    const char *build_id = search->sought->build_id;
    struct stat file;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(found->path, sizeof found->path, format, arguments);
    va_end(arguments);
    if (stat(found->path, &file) != 0 || !S_ISREG(file.st_mode) ||
        (search->descriptor = open(found->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        return false;
    if (fstat(search->descriptor, &file) == 0 &&
        read_build_id(search->descriptor, &found->build_id)) {
        if (build_id[0] ? strcmp(found->build_id.text, build_id) == 0
                        : may_be_the_loaded_file(search, &file))
            return true;
        search->saw_other_build = true;
    }
    close(search->descriptor);
    search->descriptor = -1;
    return false;
}

static bool is_in_copy(struct search *search, int copy)
{
    search->is_copy = true;
    bool is_found = is_at(search, "/proc/%d/fd/%d", getpid(), copy);
    search->is_copy = false;
    return is_found;
}

/* The kernel gives every process the same one, so a copy of our own serves. */
static bool is_own_vdso(struct search *search)
{
    static int copy = -1;
    const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (copy < 0 && image && (copy = memfd_create("vdso", MFD_CLOEXEC)) >= 0 &&
        write(copy, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0)
        return false;
    return is_in_copy(search, copy);
}

static bool has_path(const char *shown, const char *path)
{
    size_t length = strlen(path);
    return strncmp(shown, path, length) == 0 &&
           (!shown[length] || strcmp(shown + length, DELETED_MARK) == 0);
}

/* Without a build id, only the link's text shows that the process still runs that program. */
static bool is_program_of(struct search *search, uint32_t pid)
{
    const char *path = search->sought->path;
    char link[32];
    char target[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%u/exe", pid);
    bool is_same = readlink(link, target, sizeof target - 1) > 0 && has_path(target, path);
    return (is_same || search->sought->build_id[0]) && is_at(search, "%s", link);
}

struct mapping {
    unsigned long long start, end, offset, inode;
    char protection[5];
    const char *path;
};

static struct mapping read_mapping(char *line)
{
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    snprintf(mapping.protection, sizeof mapping.protection, "%s", line + 1);
    mapping.offset = strtoull(line + strlen(" r-xp"), &line, 16);
    mapping.inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
    line[strcspn(line, "\n")] = '\0';
    mapping.path = line + strspn(line, " ");
    return mapping;
}

/* Only a privileged reader can open the file itself. */
static bool is_in_file_of(struct search *search, const struct mapping *mapping)
{
    return mapping->protection[2] == 'x' &&
           is_at(search, "/proc/%u/map_files/%llx-%llx", search->sought->pid, mapping->start,
                 mapping->end);
}

static bool is_in_memory_of(struct search *search, const struct mapping *mapping)
{
    const struct sought_binary *sought = search->sought;
    bool may_be_it = sought->inode == 0 || sought->inode == mapping->inode;
    int copy =
        may_be_it && mapping->offset == 0 ? memory_image_copy(sought->pid, mapping->start) : -1;
    if (copy < 0)
        return false;
    bool is_found = is_in_copy(search, copy);
    close(copy);
    /* Its path here is of no use once the copy is closed. */
    snprintf(search->found->path, sizeof search->found->path, "%s", sought->path);
    return is_found;
}

/* A library that has been deleted or covered by a mount. */
static bool is_mapped(struct search *search, bool (*is_in)(struct search *, const struct mapping *))
{
    const struct sought_binary *sought = search->sought;
    char path[32];
    snprintf(path, sizeof path, "/proc/%u/maps", sought->pid);
    FILE *maps = fopen(path, "re");
    if (!maps)
        return false;
    char *line = NULL;
    bool is_found = false;
    for (size_t room = 0; !is_found && getline(&line, &room, maps) >= 0;) {
        struct mapping mapping = read_mapping(line);
        is_found = (sought->build_id[0] ? strstr(mapping.path, basename(sought->path)) != NULL
                                        : has_path(mapping.path, sought->path)) &&
                   is_in(search, &mapping);
    }
    free(line);
    fclose(maps);
    return is_found;
}

static bool is_debug_file_under(struct search *search, const char *root)
{
    const char *id = search->sought->build_id;
    return is_at(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
                 id + smaller_of(2, strlen(id)));
}

static bool is_another_file_under(const char *root, const char *path)
{
    char inside[PATH_MAX];
    struct stat ours;
    struct stat theirs;
    snprintf(inside, sizeof inside, "%s%s", root, path);
    return stat(inside, &theirs) == 0 &&
           (stat(path, &ours) != 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
}

static bool is_same_file(int descriptor, const struct stat *file)
{
    struct stat other;
    return fstat(descriptor, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

/*
 * Two builds that differ only in their names can share a build id. So a file that may have come to
 * the path since the load gives way to the one that the process has, if that can be opened.
 */
static void prefer_file_of_process(struct search *search)
{
    struct stat file;
    if (search->sought->pid == 0 || fstat(search->descriptor, &file) != 0 ||
        may_be_the_loaded_file(search, &file))
        return;
    struct whereabouts found = *search->found;
    struct search own = {.found = &found, .sought = search->sought, .is_through_process = true};
    if (!is_program_of(&own, own.sought->pid) && !is_mapped(&own, is_in_file_of))
        return;
    /* The same file is better known by its path, beside which its debug file may lie. */
    if (is_same_file(own.descriptor, &file)) {
        close(own.descriptor);
        return;
    }
    close(search->descriptor);
    search->descriptor = own.descriptor;
    *search->found = found;
}

static bool is_anywhere(struct search *search)
{
    struct whereabouts *found = search->found;
    const struct sought_binary *sought = search->sought;
    const char *path = sought->path;
    uint32_t pid = sought->pid;
    if (strcmp(path, VDSO_PATH) == 0)
        return is_own_vdso(search);
    /* The process's own view comes first: without a build id, little shows a wrong file. */
    if ((is_another_file_under(found->root, path) && is_at(search, "%s%s", found->root, path)) ||
        is_at(search, "%s", path)) {
        prefer_file_of_process(search);
        return true;
    }
    found->fault = search->saw_other_build ? BINARY_CHANGED : BINARY_MISSING;
    search->is_through_process = true;
    if (pid != 0 && (is_program_of(search, pid) || is_mapped(search, is_in_file_of) ||
                     (search->accepts_memory && is_mapped(search, is_in_memory_of))))
        return true;
    found->has_code = false;
    return sought->build_id[0] && ((pid != 0 && is_debug_file_under(search, found->root)) ||
                                   is_debug_file_under(search, ""));
}

static int search_for(struct whereabouts *found, const struct sought_binary *sought,
                      bool accepts_memory)
{
    struct search search = {.found = found, .sought = sought, .accepts_memory = accepts_memory};
    *found = (struct whereabouts){.has_code = true};
    if (sought->pid != 0)
        snprintf(found->root, sizeof found->root, "/proc/%u/root", sought->pid);
    return is_anywhere(&search) ? search.descriptor : -1;
}

int whereabouts_open(struct whereabouts *found, const struct sought_binary *sought)
{
    return search_for(found, sought, true);
}

struct sought_binary whereabouts_of_module(struct text module, uint32_t pid)
{
    const char *path = module.bytes;
    return (struct sought_binary){
        .path = path, .build_id = path + smaller_of(strlen(path) + 1, module.length), .pid = pid};
}

bool whereabouts_find(struct whereabouts *found, struct text module, uint32_t pid,
                      struct symbol_table *table)
{
    struct sought_binary sought = whereabouts_of_module(module, pid);
    struct error ignored;
    int descriptor = search_for(found, &sought, false);
    *table = (struct symbol_table){.binary = NULL};
    if (descriptor < 0)
        return false;
    if (!symbol_table_read(
            table, binary_read(descriptor, found->path, found->root, false, &ignored), &ignored))
        symbol_table_close(table);
    close(descriptor);
    return table->binary != NULL;
}
