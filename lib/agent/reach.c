#include "agent/reach.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define GLIBC_LOADER "/lib64/ld-linux-x86-64.so.2"

static enum reach reach_of_binary(int descriptor, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_X86_64)
        return REACH_FOREIGN;
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        char loader[sizeof GLIBC_LOADER];
        if (pread(descriptor, &segment, sizeof segment,
                  (off_t)(header->e_phoff + i * sizeof segment)) == sizeof segment &&
            segment.p_type == PT_INTERP)
            return pread(descriptor, loader, sizeof loader, (off_t)segment.p_offset) ==
                               sizeof loader &&
                           memcmp(loader, GLIBC_LOADER, sizeof loader) == 0
                       ? REACH_YES
                       : REACH_FOREIGN;
    }
    return REACH_IGNORES;
}

static bool gains_privilege(const char *path, const struct stat *file)
{
    return (file->st_mode & S_ISUID ? file->st_uid : geteuid()) != getuid() ||
           (file->st_mode & S_ISGID ? file->st_gid : getegid()) != getgid() ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

bool reach_can_run(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

static enum reach reach_of_file(const char *path, int scripts_left)
{
    union {
        Elf64_Ehdr header;
        char text[256];
    } start = {.text = ""};
    struct stat file;
    if (!reach_can_run(path, &file))
        return REACH_YES;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = descriptor >= 0 && read(descriptor, &start, sizeof start - 1) > 0;
    enum reach reach = is_read && memcmp(start.text, ELFMAG, SELFMAG) == 0
                           ? reach_of_binary(descriptor, &start.header)
                           : REACH_YES;
    if (descriptor >= 0)
        close(descriptor);
    if (memcmp(start.text, "#!", 2) == 0 && scripts_left > 0) {
        char *interpreter = start.text + 2 + strspn(start.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return reach_of_file(interpreter, scripts_left - 1);
    }
    return reach == REACH_YES && gains_privilege(path, &file) ? REACH_IGNORES : reach;
}

enum reach reach_of_file_in(int folder, const char *path)
{
    enum { MOST_SCRIPTS = 4 };
    if (folder < 0 || path[0] == '/')
        return reach_of_file(path, MOST_SCRIPTS);
    char whole[sizeof "/proc/self/fd//" + MOST_DIGITS + strlen(path)];
    char *end = put_number(stpcpy(whole, "/proc/self/fd/"), folder);
    stpcpy(stpcpy(end, path[0] ? "/" : ""), path);
    return reach_of_file(whole, MOST_SCRIPTS);
}
