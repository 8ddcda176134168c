/* A small game that shows its own profile. F12 saves a picture as overlay.bmp; escape leaves. */
#include "game.h"
#include "overlay.h"

#include <stdbool.h>

enum { FRAME_MS = 16 };

static void save_picture(SDL_Renderer *renderer)
{
    SDL_Surface *picture =
        SDL_CreateRGBSurfaceWithFormat(0, GAME_WIDTH, GAME_HEIGHT, 24, SDL_PIXELFORMAT_BGR24);
    if (!picture ||
        SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_BGR24, picture->pixels,
                             picture->pitch) != 0 ||
        SDL_SaveBMP(picture, "overlay.bmp") != 0)
        fprintf(stderr, "overlay: cannot save overlay.bmp: %s\n", SDL_GetError());
    SDL_FreeSurface(picture);
}

static void present(SDL_Renderer *renderer, Uint32 frame_start)
{
    {
        LAPSE_ZONE("present");
        SDL_RenderPresent(renderer);
    }
    Uint32 spent = SDL_GetTicks() - frame_start;
    LAPSE_ZONE("wait");
    SDL_Delay(spent < FRAME_MS ? FRAME_MS - spent : 0);
}

static void play(SDL_Window *window, SDL_Renderer *renderer, lapse_view *view)
{
    for (bool goes_on = true, shows_overlay = true; goes_on;) {
        Uint32 frame_start = SDL_GetTicks();
        bool wants_picture = false;
        for (SDL_Event event; SDL_PollEvent(&event);) {
            SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
            goes_on &= event.type != SDL_QUIT && key != SDLK_ESCAPE;
            shows_overlay ^= key == SDLK_TAB;
            wants_picture |= key == SDLK_F12;
            overlay_handle_key(view, key);
        }
        game_update(SDL_GetKeyboardState(NULL), FRAME_MS / 1000.0f);
        game_draw(renderer);
        if (shows_overlay)
            overlay_draw(view, renderer);
        if (wants_picture)
            save_picture(renderer);
        SDL_SetWindowTitle(window, lapse_view_title(view));
        present(renderer, frame_start);
        LAPSE_FRAME();
    }
}

int main(void)
{
    SDL_Window *window;
    SDL_Renderer *renderer;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(GAME_WIDTH, GAME_HEIGHT, 0, &window, &renderer) != 0) {
        fprintf(stderr, "overlay: cannot open a window: %s. It needs a display.\n", SDL_GetError());
        return 2;
    }
    game_start();
    /* Opening the window is not part of the first frame. */
    lapse_clear();
    lapse_view *view = lapse_view_open();
    play(window, renderer, view);
    lapse_view_close(view);
    SDL_Quit();
    return 0;
}
