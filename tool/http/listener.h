/* The socket that `lapse serve` listens on. */
#ifndef LAPSE_HTTP_LISTENER_H
#define LAPSE_HTTP_LISTENER_H

#include "cli/error.h"

struct listener {
    int socket;
    bool is_loopback;
    char authority[128]; /* HOST:PORT, for a browser on this machine */
};

/* `address` is in digits. Port 0 is any free one, as is a port that is taken if `may_move`. */
bool listener_open(struct listener *listener, const char *address, uint16_t port, bool may_move,
                   struct error *error);

#endif
