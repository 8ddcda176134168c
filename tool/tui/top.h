/* The main screen of `lapse top`: its state and its loop. */
#ifndef LAPSE_TUI_TOP_H
#define LAPSE_TUI_TOP_H

#include "source/mapped.h"
#include "view/viewer.h"

/* Zero is one that is not open. */
struct top {
    const char *event; /* of a callgrind file, or NULL */
    const char *source;
    struct mapped mapped; /* only while it has a live region */
    struct viewer viewer;
    bool is_running;
    uint64_t frame_count;
    uint64_t newest_frame_os_ns;
    uint32_t first_row;
    bool is_typing; /* into the search */
    bool is_done;
    char message[600]; /* in place of the key hints, until the next key */
};

bool top_open(struct top *top, const char *source, struct error *error);
/* Runs until the user leaves. The screen must be open. */
bool top_run(struct top *top, struct error *error);
void top_close(struct top *top);

void top_draw(struct top *top);
void top_handle_key(struct top *top, int key);

#endif
