#include "callgrind/callgrind.h"

#include "callgrind/parser.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 1 << 16 };

static bool begins_as_callgrind(struct scanner text)
{
    static const char *const openings[] = {"# callgrind format",
                                           "version:",
                                           "creator:",
                                           "pid:",
                                           "cmd:",
                                           "part:",
                                           "thread:",
                                           "desc:",
                                           "positions:",
                                           "events:",
                                           "event:",
                                           "summary:",
                                           "ob=",
                                           "fl=",
                                           "fn="};
    scan_literal(&text, BYTE_ORDER_MARK);
    while (!scan_is_done(&text)) {
        struct scanner line = scan_line(&text);
        /* So that lines which end in CR alone are recognised, and refused for that. */
        const char *line_end = memchr(line.at, '\r', scan_rest(&line).length);
        if (line_end) {
            line.end = line_end;
            text.at = line_end + 1;
        }
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (scan_literal(&line, openings[i]))
                return true;
        if (!scan_is_done(&line) && *line.at != '#')
            break;
    }
    return false;
}

bool callgrind_recognises(const char *path)
{
    char start[CHUNK_SIZE];
    struct stat entry;
    if (stat(path, &entry) != 0 || !S_ISREG(entry.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    ssize_t size = read(descriptor, start, sizeof start);
    close(descriptor);
    return size > 0 && begins_as_callgrind((struct scanner){start, start + size});
}

/* Only one chunk is in memory at a time, or one line if that is longer. */
static bool feed_file(struct parser *parser, FILE *file)
{
    ARRAY_OF(char) buffer = {NULL, 0, 0};
    uint32_t held = 0;
    bool succeeded = true;
    for (bool has_more = true; succeeded && has_more;) {
        if (!ARRAY_FILL(buffer, held + CHUNK_SIZE)) {
            succeeded = fail_for_memory(parser->error);
            break;
        }
        size_t size = fread(buffer.at + held, 1, CHUNK_SIZE, file);
        const char *end = buffer.at + held + size;
        const char *last_break = memrchr(buffer.at + held, '\n', size);
        const char *first_break = memchr(buffer.at + held, '\n', size);
        if ((first_break ? first_break : end) - buffer.at > LONGEST_LINE) {
            succeeded = parser_refuse_long_line(parser, (struct scanner){buffer.at, end});
            break;
        }
        has_more = size == CHUNK_SIZE;
        const char *rest = !has_more ? end : last_break ? last_break + 1 : buffer.at;
        succeeded = ferror(file)
                        ? fail(parser->error, "cannot read %s: %s.", parser->label, strerror(errno))
                        : parser_feed(parser, (struct scanner){buffer.at, rest});
        held = (uint32_t)(end - rest);
        if (rest != buffer.at)
            memmove(buffer.at, rest, held);
    }
    free(buffer.at);
    return succeeded;
}

/* A file's start names its process, part and thread. Without a pid, only the file is itself. */
static void give_identities(struct profile *profile, uint32_t first, FILE *file)
{
    char start[CHUNK_SIZE];
    struct stat entry = {0};
    if (profile->processes.at[first].facts.pid == 0)
        fstat(fileno(file), &entry);
    rewind(file);
    size_t size = fread(start, 1, sizeof start, file);
    uint64_t identity = hash_bytes(entry.st_ino << 16 ^ entry.st_dev, start, size);
    for (uint32_t i = first; i < profile->processes.count; i++) {
        struct profile_process *process = &profile->processes.at[i];
        uint64_t cost = measure_of_process(profile, process, process->measures.at);
        identity = hash_bytes(identity, (const char *)&cost, sizeof cost);
        process->facts.identity = identity;
    }
}

bool callgrind_read(const char *path, const struct callgrind_options *options,
                    struct profile *profile, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail(error, "cannot open %s: %s.", path, strerror(errno));
    struct parser parser = parser_start(path, options, profile, error);
    bool succeeded = parser_finish(&parser, feed_file(&parser, file));
    if (succeeded)
        give_identities(profile, parser.processes_before, file);
    fclose(file);
    return succeeded;
}
