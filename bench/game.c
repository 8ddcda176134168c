/*
 * A game with 500 call paths, each a zone of its own.
 *   game costs      prints, for each frame, the ns of: the floor, LAPSE_FRAME, and each mode's
 * update frames open       prints the ns of opening a view on a full history frames play WORK never
 * rests, and answers each line of input with its ns a frame since the last
 */
#include "timing.h"

#include <lapse_view.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SYSTEMS = 20, PARTS = 24, FULL_HISTORY = 1024, MODES = 4, SHOWN_ROWS = 30 };

static lapse_site *sites[SYSTEMS][PARTS + 1];

/* The same in every frame, give or take a quarter, so that rows keep changing places. */
static void run_paths(long work)
{
    static unsigned seed = 1;
    long product = 3;
    for (int system = 0; system < SYSTEMS; system++) {
        lapse_enter(sites[system][PARTS]);
        for (int part = 0; part < PARTS; part++) {
            seed = seed * 1664525u + 1013904223u;
            lapse_enter(sites[system][part]);
            for (long i = work + work * (long)(seed >> 24) / 1024; i > 0; i--)
                __asm__ volatile("imul %0, %0" : "+r"(product));
            lapse_leave();
        }
        lapse_leave();
    }
}

/* An update, and all that a game asks for to draw a screenful. */
static double ns_to_build(lapse_view *view)
{
    double start = now_ns();
    lapse_view_update(view);
    for (size_t row = 0; row < SHOWN_ROWS && lapse_view_row_at(view, row); row++)
        for (size_t column = 0; column < lapse_view_column_count(view); column++)
            lapse_view_cell(view, row, column);
    return now_ns() - start;
}

static void print_costs(void)
{
    lapse_view *views[MODES];
    for (int mode = 0; mode < MODES; mode++) {
        views[mode] = lapse_view_open();
        lapse_view_set_mode(views[mode], (lapse_mode)mode);
    }
    for (int frame = 0; frame < 4 * FULL_HISTORY; frame++) {
        run_paths(500);
        double start = now_ns();
        LAPSE_FRAME();
        double closing = now_ns() - start;
        printf("%f %f", ns_for_each(two_counter_reads, 100), closing);
        for (int mode = 0; mode < MODES; mode++)
            printf(" %f", ns_to_build(views[mode]));
        putchar('\n');
    }
    for (int mode = 0; mode < MODES; mode++)
        lapse_view_close(views[mode]);
}

static void fill_history(void)
{
    for (int frame = 0; frame < FULL_HISTORY; frame++) {
        run_paths(100);
        LAPSE_FRAME();
    }
}

static void print_openings(void)
{
    fill_history();
    for (int round = 0; round < 11; round++) {
        double start = now_ns();
        lapse_view_close(lapse_view_open());
        printf("%f\n", now_ns() - start);
    }
}

static void play(long work)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    char line;
    fill_history();
    do {
        double start = now_ns();
        int frames = 0;
        do {
            run_paths(work);
            LAPSE_FRAME();
            frames++;
        } while (poll(&input, 1, 0) == 0);
        printf("%f\n", (now_ns() - start) / frames);
        fflush(stdout);
    } while (read(STDIN_FILENO, &line, 1) == 1);
}

int main(int argc, char **argv)
{
    for (int system = 0; system < SYSTEMS; system++) {
        for (int part = 0; part <= PARTS; part++) {
            char name[32];
            sites[system][part] = lapse_site_create(
                name, (size_t)snprintf(name, sizeof name, "zone %d.%d", system, part));
        }
    }
    if (argc > 2)
        play(strtol(argv[2], NULL, 10));
    else if (argc > 1 && strcmp(argv[1], "open") == 0)
        print_openings();
    else
        print_costs();
    return 0;
}
