#include "tui/picker.h"

#include "source/process.h"
#include "text/quantity.h"
#include "tui/screen.h"

#include <stdlib.h>

enum { PICKER_REFRESH_MS = 1000, FIRST_LIST_ROW = 3 };

struct picker {
    const char *title;
    const char *header;
    void (*draw_item)(const void *items, uint32_t index, int row, attr_t attributes);
    const void *items;
    uint32_t count, cursor, first;
};

enum pick { STILL_PICKING, PICKED, LEFT };

static enum pick show_picker(struct picker *picker)
{
    int visible = LINES - FIRST_LIST_ROW - 1;
    picker->cursor = (uint32_t)smaller_of(picker->cursor, picker->count ? picker->count - 1 : 0);
    screen_scroll_to(&picker->first, picker->cursor, picker->count, visible);
    erase();
    screen_fill_row(0, screen_style(STYLE_BAR));
    screen_print(0, 1, screen_style(STYLE_BAR), "%s", picker->title);
    screen_print(FIRST_LIST_ROW - 1, 0, screen_style(STYLE_FAINT), "%s", picker->header);
    for (uint32_t i = picker->first; i < picker->count && (int)(i - picker->first) < visible; i++) {
        attr_t attributes = screen_style(i == picker->cursor ? STYLE_BAR : STYLE_PLAIN);
        int row = FIRST_LIST_ROW + (int)(i - picker->first);
        screen_fill_row(row, attributes);
        picker->draw_item(picker->items, i, row, attributes);
    }
    screen_print(LINES - 1, 1, screen_style(STYLE_FAINT), "up/down move   enter choose   q leave");
    int key = screen_wait_for_key(PICKER_REFRESH_MS);
    int64_t moved = (int64_t)picker->cursor + screen_cursor_move(key);
    picker->cursor = moved > 0 ? (uint32_t)moved : 0;
    return key == '\n' && picker->count > 0                ? PICKED
           : key == 'q' || key == ESCAPE || key == HUNG_UP ? LEFT
                                                           : STILL_PICKING;
}

static void draw_process(const void *items, uint32_t index, int row, attr_t attributes)
{
    screen_print(row, 0, attributes, "%s", ((const process_list *)items)->at[index].line);
}

uint32_t picker_choose_process(void)
{
    process_list processes = {NULL, 0, 0};
    struct picker picker = {
        .title = "lapse top: choose a process", .draw_item = draw_process, .items = &processes};
    struct error ignored;
    enum pick pick = STILL_PICKING;
    while (pick == STILL_PICKING) {
        /* The cursor stays with its process when others come and go. */
        uint32_t pid = picker.cursor < processes.count ? processes.at[picker.cursor].pid : 0;
        process_find_all(&processes, &ignored);
        for (uint32_t i = 0; i < processes.count; i++)
            picker.cursor = processes.at[i].pid == pid ? i : picker.cursor;
        picker.count = processes.count;
        picker.header = processes.count
                            ? PROCESS_LIST_HEADER
                            : " No process that you may read has a profile yet. Waiting for one.";
        pick = show_picker(&picker);
    }
    uint32_t pid = pick == PICKED ? processes.at[picker.cursor].pid : 0;
    free(processes.at);
    return pid;
}

static void draw_thread(const void *items, uint32_t index, int row, attr_t attributes)
{
    const struct profile *profile = items;
    char name[256];
    if (index == 0) {
        screen_print(row, 0, attributes, "%9s%s", "", "all threads");
        return;
    }
    const struct profile_thread *thread = &profile->threads.at[index - 1];
    safe_text_into(name, sizeof name, profile->texts.at[thread->name], KEEP_NO_CONTROLS);
    int column = screen_print(row, 0, attributes, "%7u  %s%s", thread->tid, name,
                              thread->has_ended ? " (ended)" : "");
    if (thread->open.count == 0)
        return;
    const struct profile_open_zone *innermost = &thread->open.at[thread->open.count - 1];
    uint64_t open_ns =
        profile_ticks_to_ns(&profile->processes.at[thread->process], innermost->open_ticks);
    safe_text_into(name, sizeof name,
                   profile_zone_name(profile, profile_zone_of_step(thread, innermost->step)),
                   KEEP_NO_CONTROLS);
    screen_print(row, column < 30 ? 30 : column + 2, attributes, "%s, for %s", name,
                 quantity_with_unit((double)open_ns, profile_clock_unit(profile)).text);
}

uint32_t picker_choose_thread(const struct profile *profile, uint32_t current)
{
    /* The first item is all threads, so NO_INDEX wraps round to it and back. */
    struct picker picker = {.title = "lapse top: choose a thread",
                            .header = "    tid  thread               innermost open zone",
                            .draw_item = draw_thread,
                            .items = profile,
                            .count = profile->threads.count + 1,
                            .cursor = current + 1};
    enum pick pick;
    while ((pick = show_picker(&picker)) == STILL_PICKING)
        continue;
    return pick == PICKED ? picker.cursor - 1 : current;
}
