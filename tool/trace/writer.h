/*
 * Writes a trace file while a program runs. An engine adds entries to streams, and a few times a
 * second saves the profile whose threads and steps they name. A file that is cut off opens as it
 * was at the last of those saves.
 *
 * One thread uses it at a time. After a failure it keeps what it can, and only trace_writer_finish
 * need be checked.
 */
#ifndef LAPSE_TRACE_WRITER_H
#define LAPSE_TRACE_WRITER_H

#include "cli/error.h"
#include "trace/entry.h"

struct trace_writer;
struct stream;

/* The file is replaced only when there is something to put in it. Returns NULL on failure. */
struct trace_writer *trace_writer_create(const char *path, struct error *error);
/* Finds or adds it. Without memory it returns NULL, which the functions below accept. */
struct stream *trace_writer_stream(struct trace_writer *writer, struct stream_name name);

/*
 * Entries come in the order of their ends, so a call follows those inside it. `label_flags` are of
 * OPEN_LABEL, and say what `label` holds; with 0, it may be NULL.
 */
void stream_add(struct stream *stream, const struct entry *entry, const struct region_label *label,
                uint32_t label_flags);
/* Adds the frames that are new to it. Each save does so too, which is enough up to 5,000 a second.
 */
void stream_add_frames(struct stream *stream, const struct history *history);
/*
 * The entries that have not ended, the outermost first and without labels, in the place of those
 * told before. It is for a thread whose profile has no open zones.
 */
void stream_set_open(struct stream *stream, const struct entry *entries, uint32_t count);
/* Notes that `count` entries, or fewer, were lost between these times. */
void stream_add_gap(struct stream *stream, uint64_t from, uint64_t to, uint64_t count);
/* What must be added to all its times, the earlier ones too, to count from its process's start. */
void stream_set_shift(struct stream *stream, uint64_t ticks);
/* Its entries from now on follow that many clears. Only those since the last clear are read. */
void stream_set_clears(struct stream *stream, uint64_t clears);

/*
 * Writes what the streams of these processes hold so far, and then the processes, in the place of
 * their earlier states. Threads and steps must keep their indexes from one call to the next.
 */
void trace_writer_save(struct trace_writer *writer, const struct profile *profile);
/* Empties the file. The streams so far stay valid, and keep nothing from now on. */
void trace_writer_start_over(struct trace_writer *writer);
/* Saves the profile for the last time, unless it is NULL, and frees the writer. */
bool trace_writer_finish(struct trace_writer *writer, const struct profile *profile,
                         struct error *error);

#endif
