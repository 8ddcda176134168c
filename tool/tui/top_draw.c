/* Draws the main screen of `lapse top`. What does not fit goes: first the strip, then columns. */
#include "os/os.h"
#include "tui/screen.h"
#include "tui/state.h"
#include "view/columns.h"
#include "view/notes.h"

#include <stdlib.h>
#include <string.h>

enum { STRIP_ROWS = 4, STRIP_LABEL_WIDTH = 9, ROOMY_HEIGHT = 18, NAME_WIDTH_WANTED = 18 };

static void draw_process_bar(const struct top *top)
{
    const struct follower *follower = &top->viewer.follower;
    const struct profile_process *process = follower_process(follower);
    const attr_t bar = screen_style(STYLE_BAR);
    uint64_t frameless_ns = os_now_ns() - top->newest_frame_os_ns;
    char name[256];
    screen_fill_row(0, bar);
    int column = screen_print(0, 1, bar | A_BOLD, "%u", process->facts.pid);
    column = screen_print(0, column, bar, "  %s",
                          top->is_running                              ? "running"
                          : top->mapped.bytes || top->sampled.pid != 0 ? "the process has ended"
                                                                       : "saved");
    if (top->is_running && top->frame_count > 0 && frameless_ns > 2 * NS_PER_SECOND)
        column = screen_print(0, column, bar | A_BOLD, ", no frame for %u s",
                              (unsigned)(frameless_ns / NS_PER_SECOND));
    if (follower->thread != NO_INDEX) {
        const struct profile_thread *thread = &follower->profile.threads.at[follower->thread];
        safe_text_into(name, sizeof name, follower->profile.texts.at[thread->name],
                       KEEP_NO_CONTROLS);
        column = screen_print(0, column, bar | A_BOLD, "  thread: %s", name);
    }
    safe_text_command_into(name, sizeof name, follower->profile.texts.at[process->command]);
    screen_print(0, column, bar, "  %s: %s  %s", process_has_clock(process) ? "clock" : "engine",
                 process_clock_name(process), name);
}

static void draw_strip_bar(int row, int column, double share, attr_t attributes)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const letters[] = {" ", "_", "_", ".", ".", "=", "=", "#", "#"};
    int eighths = (int)(share * STRIP_ROWS * 8 + 0.999);
    for (int level = STRIP_ROWS - 1; eighths > 0 && level >= 0; level--, eighths -= 8)
        screen_print(row + level, column, attributes, "%s",
                     (screen_has_unicode() ? blocks : letters)[eighths < 8 ? eighths : 8]);
}

/* The newest frame is on the right, unless the chosen one would be out of sight. */
static int draw_strip(const struct viewer *viewer, int row)
{
    enum { WIDEST = 512 };
    double values[WIDEST];
    double highest = 1;
    uint32_t width = (uint32_t)smaller_of((uint64_t)(COLS - STRIP_LABEL_WIDTH - 1), WIDEST);
    uint32_t newest = viewer->frames_ago >= width ? viewer->frames_ago - width / 2 : 0;
    uint32_t count = (uint32_t)smaller_of(width, viewer_frame_count(viewer) - newest);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = viewer_frame_weight_ns(viewer, newest + i);
        highest = values[i] > highest ? values[i] : highest;
    }
    struct quantity top_label = quantity_cost(highest, profile_unit(&viewer->follower.profile));
    screen_print(row, STRIP_LABEL_WIDTH - 1 - quantity_width(top_label.text),
                 screen_style(STYLE_FAINT), "%s", top_label.text);
    screen_print(row + STRIP_ROWS - 1, STRIP_LABEL_WIDTH - 2, screen_style(STYLE_FAINT), "0");
    for (uint32_t i = 0; i < count; i++) {
        int column = STRIP_LABEL_WIDTH + (int)(width - 1 - i);
        bool is_chosen = viewer->shows_one_frame && newest + i == viewer->frames_ago;
        draw_strip_bar(row, column, values[i] / highest,
                       screen_style(is_chosen ? STYLE_WARM : STYLE_GRAPH));
        if (is_chosen)
            screen_print(row + STRIP_ROWS, column, screen_style(STYLE_WARM), "^");
    }
    return row + STRIP_ROWS + 1;
}

static int draw_counters(const struct viewer *viewer, int row, int most_rows)
{
    int column = 1;
    int rows = viewer->counters.count > 0;
    for (uint32_t i = 0; i < viewer->counters.count; i++) {
        const struct profile_counter *counter = &viewer->counters.at[i];
        char name[64];
        char range[112];
        struct quantity last = quantity_of_counter(counter->values.last);
        safe_text_into(name, sizeof name, viewer->follower.profile.texts.at[counter->name],
                       KEEP_NO_CONTROLS);
        snprintf(range, sizeof range, " (%s to %s)", quantity_of_counter(counter->values.min).text,
                 quantity_of_counter(counter->values.max).text);
        if (column > 1 &&
            column + (int)(strlen(name) + 1 + strlen(last.text) + strlen(range)) > COLS) {
            if (rows == most_rows) {
                screen_print(row + rows - 1, column, screen_style(STYLE_FAINT), "+%u",
                             viewer->counters.count - i);
                break;
            }
            column = 1;
            rows++;
        }
        column = screen_print(row + rows - 1, column, screen_style(STYLE_PLAIN), "%s ", name);
        column = screen_print(row + rows - 1, column, screen_style(STYLE_STRONG), "%s", last.text);
        column = screen_print(row + rows - 1, column, screen_style(STYLE_FAINT), "%s   ", range);
    }
    return row + rows;
}

/* Widths never shrink below a full figure's, so that the table does not jitter. */
static struct table_layout fit_columns(const struct viewer *viewer, const struct rows *visible)
{
    enum { STEADY_WIDTH = 7, SHARE_WIDTH = 6, GAP = 2 };
    struct table_layout layout = columns_lay_out(viewer->summary, visible);
    int width = 0;
    for (size_t at = 0; at < layout.count; at++) {
        bool is_share = layout.columns[at]->kind == CELL_SHARE;
        layout.widths[at] =
            (int)larger_of((uint64_t)layout.widths[at], is_share ? SHARE_WIDTH : STEADY_WIDTH) +
            GAP;
        width += layout.widths[at];
    }
    for (int turn = COLUMNS_MAX; turn > 0; turn--) {
        for (size_t at = 0; at < layout.count && width + NAME_WIDTH_WANTED > COLS; at++) {
            if (layout.columns[at]->gives_way == turn) {
                width -= layout.widths[at];
                layout.widths[at] = 0;
            }
        }
    }
    return layout;
}

/* With no row, it draws the headers. */
static int draw_cells(const struct viewer *viewer, const struct table_layout *layout,
                      const struct row *row, int line, attr_t attributes)
{
    int column = 0;
    for (size_t at = 0; at < layout->count; at++) {
        struct quantity cell =
            row ? column_text(layout->columns[at], viewer->summary, row) : (struct quantity){""};
        const char *text = row ? cell.text : layout->columns[at]->header;
        column += layout->widths[at];
        if (layout->widths[at] > 0)
            screen_print(line, column - quantity_width(text), attributes, "%s", text);
    }
    return column + 2;
}

static attr_t style_of_row(const struct viewer *viewer, uint32_t index)
{
    const struct row *row = &viewer->rows.list.at[index];
    attr_t attributes = screen_style(row->figures.heat > 0.75  ? STYLE_HOT
                                     : row->figures.heat > 0.4 ? STYLE_WARM
                                                               : STYLE_PLAIN);
    if (viewer->mode == VIEWER_GRAPH && row->role == ROW_ZONE)
        attributes |= screen_style(STYLE_STRONG);
    return index == viewer->cursor ? screen_style(STYLE_BAR) : attributes;
}

/* Deep in a tree, the margin that all rows share goes first, and then half of each step. */
struct indentation {
    uint32_t first_level;
    uint32_t step;
    uint32_t most_columns;
};

static struct indentation fit_indentation(const struct rows *visible, int name_width)
{
    uint32_t most_columns = name_width > 0 ? (uint32_t)name_width / 2 : 0;
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < visible->list.count; i++) {
        lowest = smaller_of(lowest, visible->list.at[i].indent);
        highest = larger_of(highest, visible->list.at[i].indent);
    }
    return (struct indentation){2 * highest <= most_columns ? 0 : (uint32_t)lowest,
                                2 * (highest - lowest) <= most_columns ? 2 : 1, most_columns};
}

/* A row that is still too deep states its level, as in the text report. */
static int draw_indent(struct indentation fit, uint32_t level, int line, int column,
                       attr_t attributes)
{
    uint32_t wanted = (level - fit.first_level) * fit.step;
    if (wanted <= fit.most_columns)
        return column + (int)wanted;
    return screen_print(line, column + (int)fit.most_columns, attributes, "[%u] ", level);
}

static void draw_table(struct top *top, int line)
{
    const struct viewer *viewer = &top->viewer;
    int room = LINES - line - 2;
    screen_scroll_to(&top->first_row, viewer->cursor, viewer->rows.list.count, room);
    uint32_t count =
        room > 0 ? (uint32_t)smaller_of((uint64_t)room, viewer->rows.list.count - top->first_row)
                 : 0;
    if (count == 0) {
        screen_print(line + 1, 1, screen_style(STYLE_FAINT), "%s",
                     room <= 0           ? ""
                     : viewer->search[0] ? "No zone matches."
                                         : "No zone has run in this time.");
        return;
    }
    struct rows visible = {{viewer->rows.list.at + top->first_row, count, count}, 0};
    struct table_layout layout = fit_columns(viewer, &visible);
    int name_column = draw_cells(viewer, &layout, NULL, line, screen_style(STYLE_FAINT));
    struct indentation indentation = fit_indentation(&visible, COLS - name_column);
    screen_print(line, name_column, screen_style(STYLE_FAINT), "zone");
    for (uint32_t i = 0; i < count; i++) {
        const struct row *row = &visible.list.at[i];
        attr_t attributes = style_of_row(viewer, top->first_row + i);
        screen_fill_row(++line, attributes);
        draw_cells(viewer, &layout, row, line, attributes);
        int column = draw_indent(indentation, row->indent, line, name_column, attributes);
        char *label = columns_label_in_table(viewer->summary, row);
        screen_print(line, column, attributes, "%s", label ? label : "?");
        free(label);
    }
}

static void draw_footer(const struct top *top)
{
    const int row = LINES - 1;
    if (top->message[0])
        screen_print(row, 1, screen_style(STYLE_STRONG), "%s", top->message);
    else if (top->is_typing || top->viewer.search[0])
        screen_print(row,
                     screen_print(row, 1, screen_style(STYLE_STRONG), "search: %s%s",
                                  top->viewer.search, top->is_typing ? "_" : ""),
                     screen_style(STYLE_FAINT), "   %sescape shows all",
                     top->is_typing ? "enter keeps it, " : "");
    else
        screen_print(
            row, 1, screen_style(STYLE_FAINT),
            "? help  q quit  1-4 mode  e measure  space pause  w slowest  t thread  / search");
}

/* It is wrapped between words, so that the advice at its end is seen too. Returns the next row. */
static int draw_notice(const struct notice *notice, int row, int most_rows)
{
    const char *text = notice->text;
    int column = screen_print(row, 1, screen_style(STYLE_WARM), "%s",
                              notice_is_note(notice) ? "note:" : "warning:");
    for (int length; *text; text += length + (text[length] == ' ')) {
        length = (int)strcspn(text, " ");
        if (column + 1 + length > COLS && --most_rows > 0) {
            row++;
            column = 0;
        }
        column = screen_print(row, column + 1, screen_style(STYLE_WARM), "%.*s", length, text);
    }
    return row + 1;
}

void top_draw(struct top *top)
{
    enum { MOST_WARNINGS = 2, NARROWEST_STRIP = 20 };
    const struct viewer *viewer = &top->viewer;
    const notice_list *notices = &viewer->follower.notices;
    bool is_roomy = LINES >= ROOMY_HEIGHT;
    int row = 1;
    erase();
    draw_process_bar(top);
    screen_print(row++, 1, screen_style(STYLE_STRONG), "%s", viewer->title);
    for (uint32_t i = 0; i < notices->count && i < MOST_WARNINGS; i++)
        row = draw_notice(&notices->at[i], row, is_roomy ? 3 : 1);
    if (is_roomy && COLS >= NARROWEST_STRIP && viewer_frame_count(viewer) > 0)
        row = draw_strip(viewer, row);
    row = draw_counters(viewer, row, is_roomy ? 3 : 1);
    draw_table(top, row + (is_roomy && viewer->counters.count > 0));
    draw_footer(top);
}
