/* Gives each repeated run the same input. */
#ifndef LAPSE_RUN_INPUT_H
#define LAPSE_RUN_INPUT_H

#include "profile/containers.h"
#include "run/replay.h"

struct input_file {
    int descriptor;
    off_t start;
};

struct input {
    ARRAY_OF(struct input_file) files; /* that the program inherits, open for reading */
    struct replay replay;
    bool is_replayed; /* standard input is a pipe or a socket */
};

/* Refuses a command whose input cannot be had twice. It must be closed either way. */
bool input_open(struct input *input, char **command, struct error *error);
/* These two go around each run. The second fails if the run may not have got all its input. */
bool input_start(struct input *input, struct error *error);
bool input_stop(struct input *input, struct error *error);
void input_close(struct input *input);

#endif
