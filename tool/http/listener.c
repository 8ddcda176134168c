#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

/* Returns 0 or an errno value. `address` gets the port that was chosen. */
static int start_listening(struct listener *listener, union address *address)
{
    socklen_t size = address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
    int on = 1;
    listener->socket =
        socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener->socket < 0)
        return errno;
    if (setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener->socket, &address->any, size) == 0 &&
        listen(listener->socket, SOMAXCONN) == 0 &&
        getsockname(listener->socket, &address->any, &size) == 0)
        return 0;
    int cause = errno;
    close(listener->socket);
    return cause;
}

static void describe(struct listener *listener, const union address *address, const char *text)
{
    if (address->any.sa_family == AF_INET) {
        uint32_t number = ntohl(address->v4.sin_addr.s_addr);
        listener->is_loopback = number >> 24 == IN_LOOPBACKNET;
        snprintf(listener->authority, sizeof listener->authority, "%s:%u",
                 number == INADDR_ANY ? "127.0.0.1" : text, ntohs(address->v4.sin_port));
        return;
    }
    listener->is_loopback = IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    bool is_here = listener->is_loopback || IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
    snprintf(listener->authority, sizeof listener->authority, "[%s]:%u", is_here ? "::1" : text,
             ntohs(address->v6.sin6_port));
}

bool listener_open(struct listener *listener, const char *address, uint16_t port, bool may_move,
                   struct error *error)
{
    union address parsed = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
    if (inet_pton(AF_INET6, address, &parsed.v6.sin6_addr) != 1) {
        parsed.v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
        if (inet_pton(AF_INET, address, &parsed.v4.sin_addr) != 1) {
            fail(error, "'%s' is not an IP address.", address);
            return advise(error, "Give --listen one of this machine's, or 0.0.0.0 for them all. "
                                 "The port goes in --port.");
        }
    }
    int cause = start_listening(listener, &parsed);
    if (cause == EADDRINUSE && may_move)
        return listener_open(listener, address, 0, false, error);
    if (cause == 0) {
        describe(listener, &parsed, address);
        return true;
    }
    fail(error, "cannot listen on port %u of %s: %s.", port, address, strerror(cause));
    return advise(error, cause == EADDRINUSE || cause == EACCES
                             ? "Choose another --port; 0 picks a free one."
                             : "Give --listen an address that this machine has.");
}
