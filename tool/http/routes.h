/* What each path of `lapse serve` answers. */
#ifndef LAPSE_HTTP_ROUTES_H
#define LAPSE_HTTP_ROUTES_H

#include "formats/metrics.h"
#include "http/served.h"
#include "http/server.h"
#include "source/baseline.h"

struct site {
    struct served served;
    const struct baseline *baseline; /* or NULL */
    struct metrics metrics;
};

/* Fits `answer` of a server whose context is a site. */
unsigned routes_answer(void *site, struct exchange *exchange);

#endif
