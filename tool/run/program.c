#include "run/program.h"

#include "cli/command.h"
#include "text/safe_text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WRAPPERS                                                                                   \
    "env|nice|taskset|setarch|timeout|time|stdbuf|nohup|chrt|ionice|numactl|xvfb-run|mpirun|"      \
    "mpiexec|sh|bash"

static bool is_program(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    errno = EACCES;
    return S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

bool program_find(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", length ? length : 1, length ? at : ".", name);
        if (is_program(path))
            return true;
        if (*(at += length) == '\0')
            break;
    }
    errno = ENOENT;
    return false;
}

/* Code and debug info may be far larger. A file that has lost its sections is taken whole. */
static struct text find_constants(Elf *elf)
{
    size_t names = 0;
    struct text file = {NULL, 0};
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        const Elf_Data *data = name && !strcmp(name, ".rodata") ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf)
            return (struct text){data->d_buf, data->d_size};
    }
    file.bytes = elf_rawfile(elf, &file.length);
    return file;
}

/* Every copy of the library holds the name of its anchor, stripped or not. */
static bool visit_file(const char *path, struct binary_visitor visitor)
{
    /* Put together at run time, or the lapse command would seem to hold the library too. */
    static const volatile char initial = 'l';
    char mark[] = "?apse-anchor-";
    mark[0] = initial;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    struct text constants = find_constants(elf);
    bool has_it = constants.bytes && memmem(constants.bytes, constants.length, mark, strlen(mark));
    elf_end(elf);
    close(descriptor);
    if (has_it && visitor.visit)
        visitor.visit(path, visitor.context);
    return has_it;
}

/* Finds the dynamic loader that a program names. A script or a static program has none. */
static bool find_loader(const char *path, char loader[PATH_MAX])
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    ssize_t length = 0;
    GElf_Phdr part;
    for (int i = 0; length <= 0 && gelf_getphdr(elf, i, &part); i++)
        if (part.p_type == PT_INTERP && part.p_filesz < PATH_MAX)
            length = pread(descriptor, loader, part.p_filesz, (off_t)part.p_offset);
    loader[length > 0 ? length : 0] = '\0';
    elf_end(elf);
    close(descriptor);
    return length > 0;
}

/*
 * Asks lapse's own loader, as ldd does but without its shell. That loader would run a static
 * program in place of listing it. Returns NULL if there is no list.
 */
static FILE *list_libraries(const char *path, pid_t *lister)
{
    char loader[PATH_MAX];
    int ends[2];
    if (!find_loader(path, loader) || !find_loader("/proc/self/exe", loader) ||
        pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int cause = posix_spawn(lister, loader, &streams, NULL,
                            (char *[]){loader, "--list", (char *)path, NULL}, environ);
    posix_spawn_file_actions_destroy(&streams);
    close(ends[1]);
    FILE *list = cause == 0 ? fdopen(ends[0], "r") : NULL;
    if (!list)
        close(ends[0]);
    return list;
}

static bool visit_libraries(const char *path, struct binary_visitor visitor)
{
    char line[2 * PATH_MAX];
    pid_t lister;
    FILE *list = list_libraries(path, &lister);
    bool has_it = false;
    if (!list)
        return false;
    while (fgets(line, sizeof line, list)) {
        char *arrow = strstr(line, " => ");
        char *address = strrchr(line, '(');
        if (address && address > line) {
            address[-1] = '\0';
            has_it |=
                visit_file(arrow ? arrow + strlen(" => ") : line + strspn(line, "\t"), visitor);
        }
    }
    fclose(list);
    waitpid(lister, NULL, 0);
    return has_it;
}

static bool visit_program(const char *word, struct binary_visitor visitor)
{
    char path[PATH_MAX];
    if (!program_find(word, path))
        return false;
    bool has_it = visit_file(path, visitor);
    return visit_libraries(path, visitor) || has_it;
}

bool program_visit_profiled_parts(char **command, struct binary_visitor visitor)
{
    uint32_t position;
    bool has_it = visit_program(command[0], visitor);
    if (!find_choice(WRAPPERS, basename(command[0]), &position))
        return has_it;
    for (char **word = command + 1; *word && !has_it; word++) {
        char first[PATH_MAX];
        snprintf(first, sizeof first, "%.*s", (int)strcspn(*word, " ;"), *word);
        has_it = visit_program(*word, visitor) ||
                 (strcmp(first, *word) != 0 && visit_program(first, visitor));
    }
    return has_it;
}
