/* Draws a lapse view over a game with SDL, and steers it by keys. Copy it into your own game. */
#ifndef OVERLAY_OVERLAY_H
#define OVERLAY_OVERLAY_H

#include <SDL.h>
#include <lapse_view.h>

void overlay_handle_key(lapse_view *view, SDL_Keycode key);
void overlay_draw(lapse_view *view, SDL_Renderer *renderer);

#endif
