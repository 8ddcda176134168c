#include "symbols/source_files.h"

#include "symbols/binary.h"
#include "text/prefix.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A relative folder can be at the front of a path already. */
static bool is_under(const char *path, const char *folder)
{
    return begins_with(path, folder) && path[strlen(folder)] == '/';
}

struct place source_files_place(source_file_list *files, const char *folder, const char *path,
                                uint32_t line)
{
    char *whole;
    bool is_joined = path && folder && path[0] != '/' && !is_under(path, folder);
    if (!path || line == 0 ||
        asprintf(&whole, "%s%s%s", is_joined ? folder : "", is_joined ? "/" : "", path) < 0)
        return (struct place){0};
    /* Compilers and valgrind spell one path with and without these. */
    for (char *dot; (dot = strstr(whole, "/./"));)
        memmove(dot, dot + 2, strlen(dot + 2) + 1);
    uint32_t file = 0;
    while (file < files->count && strcmp(files->at[file].path, whole) != 0)
        file++;
    if (file < files->count || !ARRAY_APPEND(*files, (struct source_file){.path = whole}))
        free(whole);
    return file < files->count ? (struct place){file, line} : (struct place){0};
}

/* By the name of the file that was opened, which a link cannot disguise. */
static bool is_source_code(FILE *opened)
{
    static const char pattern[] = "*.@(c|h|cc|hh|[chit]pp|[cht]xx|[ch]++|tcc|inl|inc|def|cppm|ixx|"
                                  "cu|cuh|m|mm|s|asm|y|yy|l|ll|rs|go|zig|d|swift|f|f[0-9][0-9])";
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fileno(opened));
    return readlink(link, path, sizeof path - 1) > 0 &&
           (fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
            binary_is_system_header(path));
}

/* A profile can name any path, so a pipe or a device is never opened. Returns a fault, or 0. */
static int read_lines(struct source_file *file, const char *path, bool only_source_code)
{
    struct stat entry;
    if (stat(path, &entry) != 0)
        return errno;
    if (!S_ISREG(entry.st_mode))
        return EINVAL;
    FILE *text = fopen(path, "re");
    if (!text)
        return errno;
    if (only_source_code && !is_source_code(text)) {
        fclose(text);
        return FAULT_NOT_SOURCE_CODE;
    }
    file->modified = entry.st_mtime;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, text) >= 0 && ARRAY_APPEND(file->lines, line);
         room = 0) {
        size_t length = strlen(line);
        while (length > 0 && strchr(" \t\r\n", line[length - 1]))
            line[--length] = '\0';
        line = NULL;
    }
    free(line);
    fclose(text);
    return 0;
}

void source_file_read(struct source_file *file, const char *folder, bool only_source_code)
{
    if (file->was_read)
        return;
    file->was_read = true;
    for (const char *end = file->path; folder && *end; end = strchrnul(end + 1, '/')) {
        char *moved;
        if (asprintf(&moved, "%s/%s", folder, end) < 0)
            break;
        int fault = read_lines(file, moved, only_source_code);
        free(moved);
        if (fault == 0)
            return;
    }
    file->fault = read_lines(file, file->path, only_source_code);
}

/* Reads `#line 12 "name"`. Without a name, the file stays the same. */
static bool follow_directive(const char *text, const char *path, unsigned long *line,
                             bool *is_in_file)
{
    if (!begins_with(text, "#line "))
        return false;
    char *rest;
    *line = strtoul(text + strlen("#line "), &rest, 10);
    const char *name = strchr(rest, '"');
    if (name) {
        size_t length = strcspn(++name, "\"");
        const char *tail = path + strlen(path) - smaller_of(length, strlen(path));
        *is_in_file = strncmp(tail, name, length) == 0 && (tail == path || tail[-1] == '/');
    }
    return true;
}

void source_file_take_from(struct source_file *file, const struct source_file *whole)
{
    unsigned long line = 0;
    bool is_in_file = false;
    for (uint32_t i = 0; i < whole->lines.count; i++) {
        if (!whole->lines.at[i] ||
            follow_directive(whole->lines.at[i], file->path, &line, &is_in_file))
            continue;
        if (is_in_file && line > 0 && line <= whole->lines.count &&
            ARRAY_FILL(file->lines, (uint32_t)line) && !file->lines.at[line - 1]) {
            file->lines.at[line - 1] = strdup(whole->lines.at[i]);
            file->modified = whole->modified;
            file->fault = 0;
        }
        line++;
    }
}

const char *source_files_line(const source_file_list *files, struct place place)
{
    return place.line > 0 && place.line <= files->at[place.file].lines.count
               ? files->at[place.file].lines.at[place.line - 1]
               : NULL;
}

void source_files_free(source_file_list *files)
{
    for (uint32_t i = 0; i < files->count; i++) {
        for (uint32_t line = 0; line < files->at[i].lines.count; line++)
            free(files->at[i].lines.at[line]);
        free(files->at[i].lines.at);
        free(files->at[i].path);
    }
    free(files->at);
}
