/* Speaks HTTP through libmicrohttpd, and hands what the guard admits to one function. */
#ifndef LAPSE_HTTP_SERVER_H
#define LAPSE_HTTP_SERVER_H

#include "http/guard.h"
#include "http/listener.h"

#include <stdio.h>

#define TEXT_TYPE "text/plain; charset=utf-8"

struct exchange {
    const char *method; /* HEAD is given as GET */
    const char *path;
    const char *viewer;      /* what a page calls itself, or "" */
    bool is_beyond_loopback; /* the server listens there */
    FILE *body;              /* of the answer */
    const char *type;
    struct error error; /* the answer in place of the body, if the status is not 200 */
};

struct server {
    struct guard guard;
    struct listener listener;
    unsigned (*answer)(void *context, struct exchange *exchange); /* returns the status */
    void *context;
    char
        start[24]; /* in every answer, so that a page can tell when another server has taken over */
};

/* Prints the address, and answers one request at a time until SIGINT or SIGTERM. */
bool server_run(struct server *server, const char *first_path, struct error *error);

#endif
