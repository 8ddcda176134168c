/* A small game: steer a ship through rocks that bounce off each other. */
#ifndef OVERLAY_GAME_H
#define OVERLAY_GAME_H

#include <SDL.h>

enum { GAME_WIDTH = 1024, GAME_HEIGHT = 640 };

void game_start(void);
/* `keys` is SDL's keyboard state. */
void game_update(const Uint8 *keys, float seconds);
void game_draw(SDL_Renderer *renderer);

#endif
