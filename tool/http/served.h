/* What is being served: a saved profile, a process, a folder, or all of this user's processes. */
#ifndef LAPSE_HTTP_SERVED_H
#define LAPSE_HTTP_SERVED_H

#include "source/source.h"
#include "trace/trace.h"

enum { MOST_VIEWERS = 8 };

/* Each open page has a reading of its own, so that one can pause while another goes on. */
struct viewer_reading {
    char viewer[40];
    uint64_t last_use; /* 0 if the place is free */
    struct profile profile;
};

struct served {
    const char *source; /* NULL for all processes */
    struct source_options options;
    struct mapped mapped;   /* if it was a running process at the start */
    struct sampled sampled; /* in its place, if that process has no profile */
    bool changes;
    bool is_compared;
    bool has_run;         /* a process of it has been seen running */
    uint32_t unread;      /* files of a folder that the last scrape had to leave out */
    struct profile first; /* the only reading of a source that does not change */
    struct trace trace;   /* of that one; it has no tracks unless the source has traces */
    struct viewer_reading readings[MOST_VIEWERS];
    uint64_t uses;
};

/* Set `source` and `options`, and leave the rest zero. It must be closed either way. */
bool served_open(struct served *served, struct error *error);
/* The same, but it takes up only a running process, and then sets `changes`. */
bool served_open_if_running(struct served *served, struct error *error);
void served_close(struct served *served);
/* The source as it is now. `scratch` may be used for it, and must be freed. NULL on failure. */
const struct profile *served_read(struct served *served, struct profile *scratch,
                                  struct error *error);
/* Gives the viewer a new reading. If the process that it follows, or else every process, has gone
 * from the source, it keeps its last one. `followed` is a pid, or 0. NULL on failure. */
const struct profile *served_refresh(struct served *served, const char *viewer, uint32_t followed,
                                     struct error *error);
/* The viewer's last reading, or NULL if newer viewers have taken its place. */
const struct profile *served_recall(struct served *served, const char *viewer);

#endif
