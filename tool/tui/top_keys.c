/* What each key does in `lapse top`. The help screen comes from the same table. */
#include "cli/output.h"
#include "source/source.h"
#include "source/steer.h"
#include "tui/picker.h"
#include "tui/screen.h"
#include "tui/state.h"
#include "view/columns.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void show_help(struct top *top, int unused);

static void set_mode(struct top *top, int mode)
{
    viewer_set_mode(&top->viewer, (enum viewer_mode)mode);
}

static void go_in_or_up(struct top *top, int goes_in)
{
    (goes_in ? viewer_select : viewer_go_to_parent)(&top->viewer);
}

static void toggle_pause(struct top *top, int unused)
{
    (void)unused;
    viewer_set_paused(&top->viewer, !top->viewer.is_paused);
}

static void step_back(struct top *top, int frames)
{
    viewer_go_to_frame(&top->viewer, (int64_t)top->viewer.frames_ago + frames);
}

static void go_to_slowest(struct top *top, int unused)
{
    (void)unused;
    viewer_go_to_slowest(&top->viewer);
}

static void next_smoothing(struct top *top, int unused)
{
    (void)unused;
    viewer_set_smoothing(&top->viewer, (top->viewer.follower.smoothing + 1) % SMOOTHINGS);
}

static void step_measure(struct top *top, int step)
{
    const struct profile_process *process = follower_process(&top->viewer.follower);
    uint32_t count = process->measures.count;
    uint32_t shown = measure_column(process, top->viewer.summary->measure.name);
    viewer_set_measure(&top->viewer,
                       process->measures.at[(shown + count + (uint32_t)step) % count].name);
}

static void toggle_whole_run(struct top *top, int unused)
{
    (void)unused;
    top->viewer.shows_whole_run = !top->viewer.shows_whole_run;
    top->viewer.cursor_is_held = false;
    viewer_build(&top->viewer);
}

static void choose_thread(struct top *top, int unused)
{
    (void)unused;
    viewer_set_thread(&top->viewer, picker_choose_thread(&top->viewer.follower.profile,
                                                         top->viewer.follower.thread));
}

static void begin_search(struct top *top, int is_typing)
{
    top->is_typing = is_typing;
    top->viewer.search[0] = '\0';
    viewer_set_mode(&top->viewer,
                    is_typing && top->viewer.mode == VIEWER_GRAPH ? VIEWER_SELF : top->viewer.mode);
}

static void show_outcome(struct top *top, const char *text)
{
    safe_text_into(top->message, sizeof top->message, text_of_string(text), KEEP_NO_CONTROLS);
}

static void toggle_recording(struct top *top, int unused)
{
    (void)unused;
    struct error error;
    if (top->sampled.pid != 0)
        show_outcome(top, "Only a process with zones can be switched.");
    else if (!top->is_running)
        show_outcome(top, "Only a running process can be switched.");
    else if (!steer(&top->mapped, mapped_is_recording(&top->mapped) ? CONTROL_OFF : CONTROL_ON,
                    &error))
        show_outcome(top, error.cause);
    else
        show_outcome(top, mapped_is_recording(&top->mapped) ? "Switched recording on."
                                                            : "Switched recording off.");
}

static void save_profile(struct top *top, int unused)
{
    (void)unused;
    char moment[32];
    char path[96];
    char outcome[128];
    const struct source_options everything = {.event = top->viewer.summary->measure.name,
                                              .keeps_lines = true,
                                              .keeps_all_measures = true};
    struct profile profile = {0};
    struct error error;
    time_t now = time(NULL);
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime(&now));
    uint32_t pid = follower_process(&top->viewer.follower)->facts.pid;
    snprintf(path, sizeof path, "lapse-%u-%s.lapse", pid, moment);
    bool succeeded = top->mapped.bytes ? mapped_read(&top->mapped, &profile, &error)
                     : top->sampled.pid != 0
                         ? sampled_read(&top->sampled, &profile, &error)
                         : source_read(top->source, everything, &profile, &error);
    /* A paused view may hold the very frame that the user wants, which the process has forgotten.
     */
    struct history *frames = &top->viewer.follower.frames;
    struct history *own = succeeded && top->mapped.bytes && top->viewer.is_paused
                              ? &profile.processes.at[0].history
                              : NULL;
    struct history newer = own ? *own : (struct history){0};
    if (own && own->clears == frames->clears)
        *own = *frames;
    for (uint32_t i = 0; succeeded && !top->mapped.bytes && i < profile.processes.count; i++) {
        uint32_t column = measure_column(&profile.processes.at[i], profile.event);
        if (column != NO_INDEX && !process_has_clock(&profile.processes.at[i]))
            profile.processes.at[i].usual_column = column;
    }
    succeeded = succeeded && output_save(&profile, path, &error);
    if (own)
        *own = newer;
    profile_free(&profile);
    snprintf(outcome, sizeof outcome, "Saved as %s", path);
    show_outcome(top, succeeded ? outcome : error.cause);
}

static void leave(struct top *top, int unused)
{
    (void)unused;
    top->is_done = true;
}

static const struct binding {
    int key;
    void (*act)(struct top *top, int argument);
    int argument;
    const char *name; /* NULL for one that the row before explains */
    const char *help;
} bindings[] = {
    {'1', set_mode, VIEWER_SELF, "1", "zones by their own cost"},
    {'2', set_mode, VIEWER_TOTAL, "2", "zones by total cost, with all that they call"},
    {'3', set_mode, VIEWER_TREE, "3", "the tree of call paths"},
    {'4', set_mode, VIEWER_GRAPH, "4", "the chosen zone's callers and callees"},
    {'\n', go_in_or_up, true, "enter", "go into the cursor's zone"},
    {'u', go_in_or_up, false, "u, backspace", "go up to its heaviest caller"},
    {SPECIAL(KEY_BACKSPACE), go_in_or_up, false, NULL, NULL},
    {' ', toggle_pause, 0, "space, p", "pause, or go on"},
    {'p', toggle_pause, 0, NULL, NULL},
    {SPECIAL(KEY_LEFT), step_back, 1, "left, right", "one frame back or forward"},
    {SPECIAL(KEY_RIGHT), step_back, -1, NULL, NULL},
    {'[', step_back, 20, "[, ]", "twenty frames back or forward"},
    {']', step_back, -20, NULL, NULL},
    {'w', go_to_slowest, 0, "w", "the slowest frame"},
    {'m', next_smoothing, 0, "m", "smoothing: fast, slow or none"},
    {'e', step_measure, 1, "e, E", "the next measure, such as calls, or the one before"},
    {'E', step_measure, -1, NULL, NULL},
    {'a', toggle_whole_run, 0, "a", "the whole run's sums, or frames again"},
    {'t', choose_thread, 0, "t", "choose a thread, and see where each one is"},
    {'/', begin_search, true, "/", "search for zones; escape shows all again"},
    {ESCAPE, begin_search, false, NULL, NULL},
    {'r', toggle_recording, 0, "r", "switch the process's recording off or on"},
    {'s', save_profile, 0, "s", "save the profile in the current folder"},
    {'?', show_help, 0, "?, h", "this help"},
    {'h', show_help, 0, NULL, NULL},
    {'q', leave, 0, "q", "quit"},
    {HUNG_UP, leave, 0, NULL, NULL},
};

static void draw_help_line(int row, const char *name, const char *help)
{
    if (row < 2 || row >= LINES - 1)
        return;
    screen_print(row, 1, screen_style(STYLE_STRONG), "%s", name);
    screen_print(row, 16, screen_style(STYLE_PLAIN), "%s", help);
}

static void show_help(struct top *top, int unused)
{
    (void)unused;
    struct table_layout layout = columns_in(IN_TABLES, top->viewer.summary);
    int key = NO_KEY;
    for (int first = 0;
         key == NO_KEY || key == SPECIAL(KEY_RESIZE) || screen_cursor_move(key) != 0;) {
        int row = 2 - first;
        erase();
        screen_fill_row(0, screen_style(STYLE_BAR));
        screen_print(0, 1, screen_style(STYLE_BAR), "lapse top: help");
        draw_help_line(row++, "up, down", "move the cursor; also page up, page down, home, end");
        for (size_t i = 0; i < COUNT_OF(bindings); i++)
            if (bindings[i].name)
                draw_help_line(row++, bindings[i].name, bindings[i].help);
        draw_help_line(++row, "colours", "a row with much heat is yellow or red");
        for (size_t at = 0; at < layout.count; at++)
            draw_help_line(++row, layout.columns[at]->header, layout.columns[at]->help);
        screen_print(LINES - 1, 1, screen_style(STYLE_FAINT), "%sany other key goes back",
                     first > 0 || row >= LINES - 1 ? "up/down scroll   " : "");
        key = screen_wait_for_key(-1);
        first += screen_cursor_move(key) > 0   ? row >= LINES - 1
                 : screen_cursor_move(key) < 0 ? -(first > 0)
                                               : 0;
    }
}

static void type_into_search(struct top *top, int key)
{
    char *search = top->viewer.search;
    size_t length = strlen(search);
    char typed[MB_LEN_MAX];
    int size = key >= ' ' && key < SPECIAL(0) ? wctomb(typed, key) : 0;
    top->is_typing = key != '\n';
    if (key == SPECIAL(KEY_BACKSPACE)) {
        while (length > 0 && (search[--length] & 0xc0) == 0x80)
            continue;
    } else if (size > 0 && length + (size_t)size < sizeof top->viewer.search) {
        memcpy(search + length, typed, (size_t)size);
        length += (size_t)size;
    }
    search[length] = '\0';
    viewer_build(&top->viewer);
}

void top_handle_key(struct top *top, int key)
{
    top->message[0] = '\0';
    if (top->is_typing && key != ESCAPE && key != HUNG_UP) {
        type_into_search(top, key);
        return;
    }
    if (screen_cursor_move(key) != 0)
        viewer_set_cursor(&top->viewer, (int64_t)top->viewer.cursor + screen_cursor_move(key));
    for (size_t i = 0; i < COUNT_OF(bindings); i++)
        if (bindings[i].key == key)
            bindings[i].act(top, bindings[i].argument);
}
