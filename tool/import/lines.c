#include "import/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 1 << 16 };

bool lines_refuse(struct lines *lines, const char *cause)
{
    lines->has_failed = true;
    fail(lines->error, "%s, line %" PRIu64 ": %s.", lines->label, lines->number, cause);
    return advise(lines->error, "%s", lines->advice);
}

/* Only one chunk is in memory at a time, or one line if that is longer. */
static size_t read_chunk(struct lines *lines)
{
    size_t held = scan_rest(&lines->unread).length;
    if (held > 0 && lines->unread.at != lines->buffer.at)
        memmove(lines->buffer.at, lines->unread.at, held);
    if (!ARRAY_FILL(lines->buffer, (uint32_t)held + CHUNK_SIZE)) {
        lines->has_failed = !fail_for_memory(lines->error);
        return 0;
    }
    size_t size = fread(lines->buffer.at + held, 1, CHUNK_SIZE, lines->file);
    lines->unread = (struct scanner){lines->buffer.at, lines->buffer.at + held + size};
    if (ferror(lines->file))
        lines->has_failed =
            !fail(lines->error, "cannot read %s: %s.", lines->label, strerror(errno));
    return size;
}

/* Returns NULL if the file ends first, or the line is too long. */
static const char *find_line_break(struct lines *lines)
{
    for (size_t fresh = scan_rest(&lines->unread).length;;) {
        const char *found = fresh > 0 ? memchr(lines->unread.end - fresh, '\n', fresh) : NULL;
        if (found || scan_rest(&lines->unread).length > LONGEST_LINE ||
            (fresh = read_chunk(lines)) == 0)
            return found;
    }
}

/* A CR counts as a blank, so such a file would be taken for one line. */
static bool has_cr_for_breaks(const struct lines *lines, struct scanner first)
{
    first = without_outer_blanks(first);
    return scan_is_done(&lines->unread) && memchr(first.at, '\r', scan_rest(&first).length);
}

bool lines_next(struct lines *lines, struct scanner *line)
{
    const char *line_break = lines->has_failed ? NULL : find_line_break(lines);
    if (lines->has_failed || scan_is_done(&lines->unread))
        return false;
    *line = (struct scanner){lines->unread.at, line_break ? line_break : lines->unread.end};
    lines->unread.at = line_break ? line_break + 1 : lines->unread.end;
    lines->lacks_break = !line_break;
    if (++lines->number == 1 && has_cr_for_breaks(lines, *line)) {
        lines->has_failed = true;
        fail(lines->error, "%s ends its lines with CR alone, not with LF or CR LF.", lines->label);
        return advise(lines->error, "Convert it with `tr '\\r' '\\n'`.");
    }
    if (scan_rest(line).length > LONGEST_LINE)
        return lines_refuse(lines, "the line is longer than the limit of 16 MB");
    /* Files that were joined with cat have one on a later line. */
    scan_literal(line, BYTE_ORDER_MARK);
    if (!scan_is_done(line) && line->end[-1] == '\r')
        line->end--;
    return true;
}

bool lines_finish(struct lines *lines)
{
    free(lines->buffer.at);
    return !lines->has_failed;
}
