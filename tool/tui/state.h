/* What the main screen of `lapse top` keeps, and the two parts that work on it. */
#ifndef LAPSE_TUI_STATE_H
#define LAPSE_TUI_STATE_H

#include "analysis/readings.h"
#include "source/source.h"
#include "view/viewer.h"

/* Zero is one that is not open. */
struct top {
    const char *event; /* the measure to begin with, or NULL */
    bool shows_inlined;
    uint32_t rate; /* for a process that must be sampled; 0 is the usual */
    const char *source;
    struct mapped mapped;   /* only while it has a live region */
    struct sampled sampled; /* in its place, for a process that has no profile */
    struct path_numbers paths;
    uint64_t readings_shown;
    struct viewer viewer;
    bool is_running;
    uint64_t frame_count;
    uint64_t newest_frame_os_ns;
    uint32_t first_row;
    bool is_typing; /* into the search */
    bool is_done;
    char message[600]; /* in place of the key hints, until the next key */
};

void top_draw(struct top *top);
void top_handle_key(struct top *top, int key);

#endif
