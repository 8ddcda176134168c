#include "game.h"

#include <lapse.h>
#include <math.h>

enum { ROCKS = 900, ROCK_SIZE = 5, SHIP_SIZE = 14, FRAMES_BETWEEN_SAVES = 90 };

struct body {
    float x, y, dx, dy;
};

static struct body rocks[ROCKS];
static struct body ship = {GAME_WIDTH * 0.85f, GAME_HEIGHT * 0.4f, 0, 0};
static int frames, hits;

static float random_up_to(float limit)
{
    static unsigned seed = 1;
    seed = seed * 1664525u + 1013904223u;
    return (float)(seed >> 8) / (1 << 24) * limit;
}

void game_start(void)
{
    for (int i = 0; i < ROCKS; i++)
        rocks[i] = (struct body){random_up_to(GAME_WIDTH), random_up_to(GAME_HEIGHT),
                                 random_up_to(120) - 60, random_up_to(120) - 60};
}

static void drift(struct body *body, float seconds)
{
    body->x = fmodf(body->x + body->dx * seconds + GAME_WIDTH, GAME_WIDTH);
    body->y = fmodf(body->y + body->dy * seconds + GAME_HEIGHT, GAME_HEIGHT);
}

static void move(const Uint8 *keys, float seconds)
{
    LAPSE_FUNCTION();
    ship.dx = 240.0f * (float)(keys[SDL_SCANCODE_D] - keys[SDL_SCANCODE_A]);
    ship.dy = 240.0f * (float)(keys[SDL_SCANCODE_S] - keys[SDL_SCANCODE_W]);
    drift(&ship, seconds);
    for (int i = 0; i < ROCKS; i++)
        drift(&rocks[i], seconds);
}

static int are_closing(const struct body *a, const struct body *b, float reach)
{
    float x = b->x - a->x;
    float y = b->y - a->y;
    return x * x + y * y < reach * reach && x * (b->dx - a->dx) + y * (b->dy - a->dy) < 0;
}

static void bounce(struct body *a, struct body *b)
{
    LAPSE_FUNCTION();
    struct body before = *a;
    *a = (struct body){a->x, a->y, b->dx, b->dy};
    *b = (struct body){b->x, b->y, before.dx, before.dy};
}

static void collide(void)
{
    LAPSE_FUNCTION();
    int contacts = 0;
    for (int i = 0; i < ROCKS; i++) {
        for (int j = 0; j < i; j++) {
            if (are_closing(&rocks[i], &rocks[j], ROCK_SIZE)) {
                bounce(&rocks[i], &rocks[j]);
                contacts++;
            }
        }
        if (are_closing(&ship, &rocks[i], SHIP_SIZE)) {
            rocks[i].x = random_up_to(GAME_WIDTH);
            hits++;
        }
    }
    LAPSE_COUNTER("contacts", contacts);
    LAPSE_COUNTER("hits", hits);
}

/* The hitch that the overlay is there to find: now and then, a slow checksum of the whole state. */
static void autosave(void)
{
    enum { ROUNDS = 1200 };
    static volatile unsigned checksum;
    const unsigned char *bytes = (const unsigned char *)rocks;
    LAPSE_ZONE_BYTES("autosave", ROUNDS * sizeof rocks);
    unsigned sum = checksum;
    for (size_t i = 0; i < ROUNDS * sizeof rocks; i++)
        sum = sum * 31 + bytes[i % sizeof rocks];
    checksum = sum;
}

void game_update(const Uint8 *keys, float seconds)
{
    LAPSE_ZONE("update");
    move(keys, seconds);
    collide();
    if (++frames % FRAMES_BETWEEN_SAVES == 0)
        autosave();
}

void game_draw(SDL_Renderer *renderer)
{
    LAPSE_ZONE("draw world");
    SDL_SetRenderDrawColor(renderer, 12, 14, 28, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 140, 130, 120, 255);
    for (int i = 0; i < ROCKS; i++)
        SDL_RenderFillRectF(renderer, &(SDL_FRect){rocks[i].x, rocks[i].y, ROCK_SIZE, ROCK_SIZE});
    SDL_SetRenderDrawColor(renderer, 90, 220, 160, 255);
    SDL_RenderFillRectF(renderer, &(SDL_FRect){ship.x - SHIP_SIZE / 2.0f, ship.y - SHIP_SIZE / 2.0f,
                                               SHIP_SIZE, SHIP_SIZE});
}
