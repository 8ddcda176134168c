/* The terminal, through ncurses: text that is cut to fit, styles, and keys. */
#ifndef LAPSE_TUI_SCREEN_H
#define LAPSE_TUI_SCREEN_H

#include "cli/error.h"

#include <curses.h>

enum style {
    STYLE_PLAIN,
    STYLE_BAR,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GRAPH,
    STYLE_WARM,
    STYLE_HOT,
    STYLES
};

/* A key is a character, or SPECIAL plus one of ncurses' KEY_ codes. */
#define SPECIAL(code) (0x200000 + (code))
enum { NO_KEY = -1, HUNG_UP = -2, ESCAPE = 27 };

bool screen_open(struct error *error);
void screen_close(void);
/* Shows what was drawn, and waits for a key. Enter is '\n'. */
int screen_wait_for_key(int milliseconds);
bool screen_has_unicode(void);

/* The text is UTF-8 with no control characters. Returns the column after it. */
int screen_print(int row, int column, attr_t attributes, const char *format, ...) PRINTF_LIKE(4, 5);
void screen_fill_row(int row, attr_t attributes);
attr_t screen_style(enum style style);

/* Moves `first` so that `cursor` is among the `visible` rows of `count`. */
void screen_scroll_to(uint32_t *first, uint32_t cursor, uint32_t count, int visible);
/* How far a key moves a cursor in a list, or 0. */
int screen_cursor_move(int key);

#endif
