/* Decides who gets an answer, so that other users and other web pages get nothing. */
#ifndef LAPSE_HTTP_GUARD_H
#define LAPSE_HTTP_GUARD_H

#include "cli/error.h"

struct guard {
    char token[258];
    bool allows_any_host; /* it listens beyond loopback, under names that it cannot know */
};

/* Each is NULL if the request lacks it. */
struct credentials {
    const char *host;
    const char *origin;
    const char *authorization;
    const char *token; /* from the address */
};

enum guard_verdict { GUARD_ADMITS, GUARD_WRONG_HOST, GUARD_WRONG_ORIGIN, GUARD_WRONG_TOKEN };

/* Without a path the token is random. A file that is missing is made, with a random token. */
bool guard_choose_token(struct guard *guard, const char *path, struct error *error);
enum guard_verdict guard_judge(const struct guard *guard, const struct credentials *credentials);

#endif
