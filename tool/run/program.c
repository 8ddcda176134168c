#include "run/program.h"

#include "cli/command.h"
#include "cli/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

/* Every copy of the library holds the name of its anchor, stripped or not. */
static bool visit_file(const char *path, struct binary_visitor visitor)
{
    static const char mark[] = "lapse-anchor-";
    struct stat file;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    size_t size = fstat(descriptor, &file) == 0 ? (size_t)file.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    bool has_it = memmem(bytes, size, mark, strlen(mark)) != NULL;
    munmap(bytes, size);
    if (has_it && visitor.visit)
        visitor.visit(path, visitor.context);
    return has_it;
}

static bool visit_libraries(const char *path, struct binary_visitor visitor)
{
    static const char list_quietly[] = "ldd -- \"$0\" 2>/dev/null; true";
    struct error ignored;
    char line[2 * PATH_MAX];
    FILE *list = tmpfile();
    bool has_it = false;
    bool is_listed = list && helper_run((const char *[]){"sh", "-c", list_quietly, path, NULL},
                                        "dash", list, list, &ignored);
    while (is_listed && fgets(line, sizeof line, list)) {
        char *arrow = strstr(line, " => ");
        char *address = strrchr(line, '(');
        if (address && address > line) {
            address[-1] = '\0';
            has_it |=
                visit_file(arrow ? arrow + strlen(" => ") : line + strspn(line, "\t"), visitor);
        }
    }
    if (list)
        fclose(list);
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
        has_it = visit_program(*word, visitor) || visit_program(first, visitor);
    }
    return has_it;
}
