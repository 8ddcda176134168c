#include "trace/appender.h"

#include "os/posix/saving.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void appender_fail(struct appender *file, int cause)
{
    file->cause = file->cause ? file->cause : cause;
}

static int begin_file(int descriptor, const void *subject)
{
    struct appender *file = *(struct appender *const *)subject;
    struct trace_header header = {.version = TRACE_VERSION};
    memcpy(header.magic, TRACE_MAGIC, sizeof header.magic);
    file->size = sizeof header;
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    return file->descriptor < 0 ? errno
                                : posix_write_all(descriptor, (const char *)&header, sizeof header);
}

static bool has_file(struct appender *file)
{
    if (file->descriptor < 0 && file->cause == 0) {
        file->cause = posix_save_file(file->path, (struct posix_content){begin_file, &file});
        if (file->cause != 0)
            appender_close(file);
    }
    return file->descriptor >= 0;
}

static bool write_at(struct appender *file, uint64_t offset, struct bytes bytes)
{
    int cause = lseek(file->descriptor, (off_t)offset, SEEK_SET) < 0
                    ? errno
                    : posix_write_all(file->descriptor, bytes.at, bytes.size);
    appender_fail(file, cause);
    return cause == 0;
}

static bool append_record(struct appender *file, struct trace_record record, struct bytes content)
{
    record.size = (uint32_t)content.size;
    record.checksum = record_checksum(&record);
    if (!has_file(file))
        return false;
    if (write_at(file, file->size, (struct bytes){&record, sizeof record}) &&
        write_at(file, file->size + sizeof record, content)) {
        file->size += sizeof record + content.size;
        return true;
    }
    /* A smaller record may still fit. */
    if (ftruncate(file->descriptor, (off_t)file->size) != 0)
        appender_close(file);
    return false;
}

void appender_add(struct appender *file, struct trace_record record, struct bytes content)
{
    if (file->cause == 0)
        append_record(file, record, content);
}

/* Its zeros are written, so that the disk has given the room. */
static bool add_slot(struct appender *file, uint64_t process, size_t room, struct slot *slot)
{
    size_t size = sizeof(uint64_t) + room;
    void *zeros = size <= UINT32_MAX ? calloc(size, 1) : NULL;
    appender_fail(file, zeros ? 0 : ENOMEM);
    bool is_added =
        zeros && append_record(file, (struct trace_record){.kind = RECORD_SLOT, .process = process},
                               (struct bytes){zeros, size});
    if (is_added)
        *slot = (struct slot){file->size - size, room};
    free(zeros);
    return is_added;
}

void appender_put_state(struct appender *file, struct slots *slots, uint64_t process,
                        struct bytes state, size_t spare)
{
    struct slot slot = slots->older;
    if (slot.room >= state.size || add_slot(file, process, state.size + spare, &slot) ||
        add_slot(file, process, state.size, &slot)) {
        slots->older = slots->newer;
        slots->newer = slot;
    }
    /* On a full disk, the newer state is risked rather than left behind for good. */
    if (slots->newer.room < state.size || file->descriptor < 0)
        return;
    slots->serial++;
    if (write_at(file, slots->newer.offset + sizeof slots->serial, state))
        write_at(file, slots->newer.offset, (struct bytes){&slots->serial, sizeof slots->serial});
}

void appender_empty(struct appender *file)
{
    file->size = smaller_of(file->size, sizeof(struct trace_header));
    if (file->descriptor >= 0 && ftruncate(file->descriptor, (off_t)file->size) != 0)
        appender_fail(file, errno);
}

void appender_close(struct appender *file)
{
    if (file->descriptor >= 0 && close(file->descriptor) != 0)
        appender_fail(file, errno);
    file->descriptor = -1;
}
