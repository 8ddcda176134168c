/*
 * Lets one run after another read a piped standard input from its start. Each run gets a pipe of
 * its own, with what earlier runs took from the real one and then the rest. Nothing is read ahead
 * of the program, as the real one may never end, or may hold the script that started lapse.
 */
#ifndef LAPSE_RUN_REPLAY_H
#define LAPSE_RUN_REPLAY_H

#include "cli/error.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/types.h>

struct replay {
    int source; /* the real standard input */
    FILE *spool;
    off_t spooled;
    bool has_ended; /* the spool holds all that there is */
    bool failed;
    struct error error;

    /* While a run goes on. */
    pthread_t feeder;
    int sink;
    int stop;
};

bool replay_open(struct replay *replay, struct error *error);
/* Makes lapse's own standard input the new pipe, for the program to inherit. */
bool replay_start(struct replay *replay, struct error *error);
bool replay_stop(struct replay *replay, struct error *error);
void replay_close(struct replay *replay);

#endif
