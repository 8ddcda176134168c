#include "overlay.h"

#include <stb_easy_font.h>

enum { LEFT = 20, TOP = 16, WIDTH = 760, TEXT_SCALE = 2, LINE = 22, COLUMN = 100, MOST_ROWS = 11 };
enum { GRAPH_HEIGHT = 140, BAR_WIDTH = 4 };

static const SDL_Color white = {235, 235, 235, 255};
static const SDL_Color grey = {150, 155, 170, 255};

void overlay_handle_key(lapse_view *view, SDL_Keycode key)
{
    if (key >= SDLK_1 && key <= SDLK_4)
        lapse_view_set_mode(view, (lapse_mode)(LAPSE_MODE_SELF + key - SDLK_1));
    else if (key == SDLK_UP || key == SDLK_DOWN)
        lapse_view_move_cursor(view, key == SDLK_UP ? -1 : 1);
    else if (key == SDLK_LEFT || key == SDLK_RIGHT)
        lapse_view_step(view, key == SDLK_LEFT ? -1 : 1);
    else if (key == SDLK_RETURN)
        lapse_view_select(view);
    else if (key == SDLK_BACKSPACE)
        lapse_view_go_to_parent(view);
    else if (key == SDLK_SPACE)
        lapse_view_set_paused(view, !lapse_view_is_paused(view));
    else if (key == SDLK_x)
        lapse_view_go_to_slowest(view);
    else if (key == SDLK_m)
        lapse_view_set_smoothing(view, (lapse_smoothing)((lapse_view_smoothing(view) + 1) % 3));
}

static void fill(SDL_Renderer *renderer, SDL_Color colour, int x, int y, int width, int height)
{
    SDL_SetRenderDrawColor(renderer, colour.r, colour.g, colour.b, colour.a);
    SDL_RenderFillRect(renderer, &(SDL_Rect){x, y, width, height});
}

/* A negative x is where the text ends. Returns its width. The font has only ASCII. */
static int draw_text(SDL_Renderer *renderer, SDL_Color colour, int x, int y, const char *text)
{
    static float quads[2048][4][4];
    char ascii[96];
    size_t length = 0;
    for (; *text && length < sizeof ascii - 1; text++)
        if ((*text & 0xc0) != 0x80)
            ascii[length++] = (char)(!(*text & 0x80)                  ? *text
                                     : SDL_strncmp(text, "µ", 2) == 0 ? 'u'
                                                                      : '?');
    ascii[length] = '\0';
    int width = stb_easy_font_width(ascii) * TEXT_SCALE;
    int count = stb_easy_font_print(0, 0, ascii, NULL, quads, sizeof quads);
    for (int i = 0; i < count; i++) {
        const float *from = quads[i][0];
        const float *to = quads[i][2];
        fill(renderer, colour, (x < 0 ? -x - width : x) + (int)from[0] * TEXT_SCALE,
             y + (int)from[1] * TEXT_SCALE, (int)(to[0] - from[0]) * TEXT_SCALE,
             (int)(to[1] - from[1]) * TEXT_SCALE);
    }
    return width;
}

static SDL_Color colour_of_zone(uint64_t id)
{
    return (SDL_Color){(Uint8)(70 + (id >> 40) % 180), (Uint8)(70 + (id >> 48) % 180),
                       (Uint8)(70 + (id >> 56) % 180), 255};
}

/* From white, for a steady zone, to red. */
static SDL_Color colour_of_heat(double heat)
{
    return (SDL_Color){(Uint8)(235 + 20 * heat), (Uint8)(235 - 165 * heat),
                       (Uint8)(235 - 185 * heat), 255};
}

static void draw_table(lapse_view *view, SDL_Renderer *renderer, int y)
{
    size_t columns = lapse_view_column_count(view);
    size_t first =
        lapse_view_cursor(view) < MOST_ROWS ? 0 : lapse_view_cursor(view) - MOST_ROWS + 1;
    int names = LEFT + (int)columns * COLUMN + 16;
    for (size_t column = 0; column < columns; column++)
        draw_text(renderer, grey, -(LEFT + ((int)column + 1) * COLUMN), y,
                  lapse_view_header(view, column));
    draw_text(renderer, grey, names, y, "zone");
    for (size_t index = first; index < lapse_view_row_count(view) && index < first + MOST_ROWS;
         index++) {
        const lapse_view_row *row = lapse_view_row_at(view, index);
        SDL_Color colour = colour_of_heat(row->heat);
        int x = names + row->indent * 14;
        char label[96];
        y += LINE;
        if (index == lapse_view_cursor(view))
            fill(renderer, (SDL_Color){60, 70, 110, 255}, LEFT, y - 3, WIDTH, LINE);
        for (size_t column = 0; column < columns; column++)
            draw_text(renderer, colour, -(LEFT + ((int)column + 1) * COLUMN), y,
                      lapse_view_cell(view, index, column));
        fill(renderer, colour_of_zone(row->id), x, y + 2, 12, 12);
        SDL_snprintf(label, sizeof label, "%s%s", row->name, row->has_children ? " +" : "");
        draw_text(renderer, colour, x + 20, y, label);
    }
}

/* One bar for each frame, the newest on the right, stacked from each zone's self time. */
static void draw_graph(lapse_view *view, SDL_Renderer *renderer, int bottom)
{
    const size_t bars = WIDTH / BAR_WIDTH;
    const size_t newest =
        lapse_view_frames_ago(view) < bars ? 0 : lapse_view_frames_ago(view) - bars / 2;
    double longest_ns = 1;
    for (size_t ago = newest; ago < newest + bars; ago++)
        longest_ns = SDL_max(longest_ns, lapse_view_frame_ns(view, ago));
    for (size_t ago = newest; ago < newest + bars; ago++) {
        int x = LEFT + WIDTH - (int)(ago - newest + 1) * BAR_WIDTH;
        double below_ns = 0;
        const lapse_view_slice *slice;
        for (size_t i = 0; (slice = lapse_view_slice_at(view, ago, i)); i++) {
            int from = (int)(below_ns / longest_ns * GRAPH_HEIGHT);
            below_ns = SDL_min(below_ns + slice->self_ns, longest_ns);
            int to = (int)(below_ns / longest_ns * GRAPH_HEIGHT);
            if (to > from)
                fill(renderer, colour_of_zone(slice->id), x, bottom - to, BAR_WIDTH, to - from);
        }
        if (ago == lapse_view_frames_ago(view))
            fill(renderer, white, x - 2, bottom + 2, BAR_WIDTH + 4, 6);
    }
    char scale[64];
    if (SDL_strcmp(lapse_view_unit(view), "ns") == 0)
        SDL_snprintf(scale, sizeof scale, "%.1f ms", longest_ns / 1e6);
    else
        SDL_snprintf(scale, sizeof scale, "%.0f %s", longest_ns, lapse_view_unit(view));
    draw_text(renderer, grey, LEFT, bottom - GRAPH_HEIGHT, scale);
}

static void draw_counters_and_warning(lapse_view *view, SDL_Renderer *renderer, int y)
{
    const lapse_view_counter *counter;
    int x = LEFT;
    for (size_t i = 0; (counter = lapse_view_counter_at(view, i)); i++) {
        char text[96];
        SDL_snprintf(text, sizeof text, "%s %.0f", counter->name, counter->last);
        x += draw_text(renderer, white, x, y, text) + 30;
    }
    draw_text(renderer, colour_of_heat(1), x, y, lapse_view_warning(view, 0));
}

void overlay_draw(lapse_view *view, SDL_Renderer *renderer)
{
    LAPSE_ZONE("overlay");
    const int graph_bottom = TOP + (MOST_ROWS + 4) * LINE + GRAPH_HEIGHT;
    lapse_view_update(view);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    fill(renderer, (SDL_Color){0, 0, 0, 215}, LEFT - 10, TOP - 8, WIDTH + 20,
         graph_bottom + 3 * LINE);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_NONE);
    draw_text(renderer, white, LEFT, TOP, lapse_view_title(view));
    draw_counters_and_warning(view, renderer, TOP + LINE);
    draw_table(view, renderer, TOP + 5 * LINE / 2);
    draw_graph(view, renderer, graph_bottom);
    draw_text(renderer, grey, LEFT, graph_bottom + 18,
              "1-4 mode   up/down cursor   enter in   backspace up   tab hide");
    draw_text(renderer, grey, LEFT, graph_bottom + 18 + LINE,
              "space pause   left/right frame   x slowest   m smoothing   wasd fly");
}
