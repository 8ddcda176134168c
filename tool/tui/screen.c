#include "tui/screen.h"

#include "cli/output.h"
#include "text/prefix.h"

#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const struct {
    attr_t attributes;
    short colour; /* 0 for none */
    attr_t in_place_of_colour;
} styles[STYLES] = {
    [STYLE_BAR] = {A_REVERSE, 0, 0},
    [STYLE_STRONG] = {A_BOLD, 0, 0},
    [STYLE_FAINT] = {A_DIM, 0, 0},
    [STYLE_GRAPH] = {A_NORMAL, COLOR_CYAN, 0},
    [STYLE_WARM] = {A_NORMAL, COLOR_YELLOW, 0},
    [STYLE_HOT] = {A_NORMAL, COLOR_RED, A_BOLD},
};

static SCREEN *terminal;
static bool has_colour;

bool screen_has_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool screen_open(struct error *error)
{
    enum { ESCAPE_DELAY_MS = 50 };
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        fail(error, "`lapse top` needs a terminal.");
        return advise(error, "In a script or a pipe, use `lapse report`.");
    }
    /* Containers and remote shells often name no locale, or one that is not installed. */
    if (!setlocale(LC_CTYPE, "") ||
        (!screen_has_unicode() && !getenv("LC_ALL") && !getenv("LC_CTYPE") && !getenv("LANG")))
        setlocale(LC_CTYPE, "C.UTF-8");
    terminal = newterm(NULL, stdout, stdin);
    if (!terminal) {
        fail(error, "the terminal type '%s' is unknown here.",
             getenv("TERM") ? getenv("TERM") : "");
        return advise(error, "Set TERM, for example to xterm.");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    has_colour = output_wants_colour(stdout) && has_colors() && start_color() == OK;
    short background = has_colour && use_default_colors() == OK ? -1 : COLOR_BLACK;
    for (short style = 1; has_colour && style < STYLES; style++)
        init_pair(style, styles[style].colour, background);
    return true;
}

void screen_close(void)
{
    endwin();
    delscreen(terminal);
}

attr_t screen_style(enum style style)
{
    if (!styles[style].colour)
        return styles[style].attributes;
    return styles[style].attributes |
           (has_colour ? (attr_t)COLOR_PAIR(style) : styles[style].in_place_of_colour);
}

int screen_wait_for_key(int milliseconds)
{
    wint_t key;
    timeout(milliseconds);
    int kind = get_wch(&key);
    struct pollfd input = {STDIN_FILENO, 0, 0};
    if (kind == ERR)
        return poll(&input, 1, 0) > 0 ? HUNG_UP : NO_KEY;
    if (kind == KEY_CODE_YES)
        return key == KEY_ENTER ? '\n' : SPECIAL((int)key);
    return key == '\r' ? '\n' : key == 0x7f || key == '\b' ? SPECIAL(KEY_BACKSPACE) : (int)key;
}

/* Returns the bytes used. What the terminal cannot show becomes a plain letter. */
static size_t next_character(const char *text, size_t length, wchar_t *character)
{
    mbstate_t state = {0};
    size_t used = (unsigned char)*text < 0x80 || screen_has_unicode()
                      ? mbrtowc(character, text, length, &state)
                      : 0;
    if (used > 0 && used <= length && wcwidth(*character) >= 0)
        return used;
    *character = begins_with(text, "µ") ? L'u' : L'?';
    for (used = 1; used < length && (text[used] & 0xc0) == 0x80;)
        used++;
    return used;
}

int screen_print(int row, int column, attr_t attributes, const char *format, ...)
{
    char text[2048];
    wchar_t shown[sizeof text];
    int count = 0;
    int end = column;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (size_t at = 0, length = strlen(text); at < length; count++) {
        at += next_character(text + at, length - at, &shown[count]);
        if (end + wcwidth(shown[count]) > COLS)
            break;
        end += wcwidth(shown[count]);
    }
    attrset((int)attributes);
    if (count > 0)
        mvaddnwstr(row, column, shown, count);
    return end;
}

void screen_fill_row(int row, attr_t attributes)
{
    attrset((int)attributes);
    mvhline(row, 0, ' ', COLS);
}

void screen_scroll_to(uint32_t *first, uint32_t cursor, uint32_t count, int visible)
{
    uint32_t rows = visible > 0 ? (uint32_t)visible : 1;
    *first = (uint32_t)smaller_of(smaller_of(*first, cursor), count > rows ? count - rows : 0);
    if (cursor >= *first + rows)
        *first = cursor - rows + 1;
}

int screen_cursor_move(int key)
{
    const int page = LINES > 12 ? LINES - 10 : 2;
    const int moves[][2] = {
        {SPECIAL(KEY_UP), -1},
        {SPECIAL(KEY_DOWN), 1},
        {'k', -1},
        {'j', 1},
        {SPECIAL(KEY_PPAGE), -page},
        {SPECIAL(KEY_NPAGE), page},
        {SPECIAL(KEY_HOME), -INT32_MAX},
        {SPECIAL(KEY_END), INT32_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(moves); i++)
        if (moves[i][0] == key)
            return moves[i][1];
    return 0;
}
