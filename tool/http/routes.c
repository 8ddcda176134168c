#include "http/routes.h"

#include "formats/web/documents.h"
#include "formats/web/page.h"
#include "source/steer.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

static unsigned answer_page(struct site *site, struct exchange *exchange, const char *rest)
{
    (void)site;
    (void)rest;
    if (!web_page_check(&exchange->error))
        return MHD_HTTP_NOT_IMPLEMENTED;
    exchange->type = "text/html; charset=utf-8";
    fwrite(web_page, 1, web_page_size, exchange->body);
    return MHD_HTTP_OK;
}

static unsigned answer_metrics(struct site *site, struct exchange *exchange, const char *rest)
{
    struct profile scratch = {0};
    (void)rest;
    const struct profile *profile = served_read(&site->served, &scratch, &exchange->error);
    bool succeeded =
        profile && (metrics_write(exchange->body, &site->metrics, profile, site->served.unread) ||
                    fail_for_memory(&exchange->error));
    profile_free(&scratch);
    exchange->type = "text/plain; version=0.0.4; charset=utf-8";
    return succeeded ? MHD_HTTP_OK : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static unsigned answer_with_document(const struct site *site, struct exchange *exchange,
                                     const struct profile *profile, const char *key)
{
    const struct served *served = &site->served;
    struct web_subject subject = web_subject_of(profile, site->baseline, served->source);
    subject.is_live = served->has_run || !served->source;
    subject.can_steer = served->mapped.bytes != NULL;
    subject.may_read_code = !exchange->is_beyond_loopback;
    subject.trace = &served->trace;
    subject.error = &exchange->error;
    exchange->type = "application/octet-stream";
    enum web_result result = web_write_document(exchange->body, &subject, key);
    if (result == WEB_WRITTEN)
        return MHD_HTTP_OK;
    if (result == WEB_FAILED) {
        if (!exchange->error.cause[0])
            fail_for_memory(&exchange->error);
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
    fail(&exchange->error, "the profile has no such measure, thread or frame.");
    advise(&exchange->error, "Reload the page.");
    return MHD_HTTP_NOT_FOUND;
}

/* It takes a new reading, and the other documents are of that one. Its item is a pid to follow. */
static unsigned answer_overview(struct site *site, struct exchange *exchange, const char *rest)
{
    uint32_t followed = (uint32_t)strtoul(rest, NULL, 10);
    const struct profile *profile =
        served_refresh(&site->served, exchange->viewer, followed, &exchange->error);
    return profile ? answer_with_document(site, exchange, profile, "overview/0/0/0/0")
                   : MHD_HTTP_INTERNAL_SERVER_ERROR;
}

/* A paused page asks for these in place of a new reading, and so shows that it is still open. */
static unsigned answer_states(struct site *site, struct exchange *exchange, const char *rest)
{
    struct profile scratch = {0};
    (void)rest;
    served_recall(&site->served, exchange->viewer);
    const struct profile *profile = served_read(&site->served, &scratch, &exchange->error);
    unsigned status = profile ? answer_with_document(site, exchange, profile, "states/0/0/0/0")
                              : MHD_HTTP_INTERNAL_SERVER_ERROR;
    profile_free(&scratch);
    return status;
}

static unsigned answer_document(struct site *site, struct exchange *exchange, const char *key)
{
    const struct profile *profile = served_recall(&site->served, exchange->viewer);
    if (profile)
        return answer_with_document(site, exchange, profile, key);
    fail(&exchange->error, "more than %d pages are open, and this one's figures are gone.",
         MOST_VIEWERS);
    advise(&exchange->error, "Reload it.");
    return MHD_HTTP_GONE;
}

static unsigned answer_nothing(struct exchange *exchange)
{
    fail(&exchange->error, "there is nothing at this path.");
    advise(&exchange->error, "The web view is at /, and the figures for Prometheus at /metrics.");
    return MHD_HTTP_NOT_FOUND;
}

static unsigned answer_order(struct site *site, struct exchange *exchange, const char *name)
{
    static const struct {
        const char *name;
        enum control_change change; /* a nudge switches the timeline */
        bool wants_timeline;
    } orders[] = {
        {"on", CONTROL_ON, false},
        {"off", CONTROL_OFF, false},
        {"clear", CONTROL_CLEAR, false},
        {"timeline-on", CONTROL_NUDGE, true},
        {"timeline-off", CONTROL_NUDGE, false},
    };
    const struct mapped *mapped = &site->served.mapped;
    struct error *error = &exchange->error;
    if (!mapped->bytes) {
        fail(error, "only a single running process can be controlled.");
        advise(error, "Give `lapse serve` a process id from `lapse ps`.");
        return MHD_HTTP_CONFLICT;
    }
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (strcmp(name, orders[i].name) != 0)
            continue;
        bool succeeded = orders[i].change == CONTROL_NUDGE
                             ? steer_timeline(mapped, orders[i].wants_timeline, error)
                             : steer(mapped, orders[i].change, error);
        return succeeded ? MHD_HTTP_OK : MHD_HTTP_CONFLICT;
    }
    return answer_nothing(exchange);
}

static const struct {
    const char *method;
    const char *path;
    bool is_prefix;
    unsigned (*answer)(struct site *site, struct exchange *exchange, const char *rest);
} routes[] = {
    {"GET", "/", false, answer_page},
    {"GET", "/metrics", false, answer_metrics},
    {"GET", "/page/document/overview/0/0/", true, answer_overview},
    {"GET", "/page/document/states/0/0/0/0", false, answer_states},
    {"GET", "/page/document/", true, answer_document},
    {"POST", "/page/order/", true, answer_order},
};

unsigned routes_answer(void *site, struct exchange *exchange)
{
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        size_t length = strlen(routes[i].path);
        if (strncmp(exchange->path, routes[i].path, length + !routes[i].is_prefix) != 0)
            continue;
        if (strcmp(exchange->method, routes[i].method) == 0)
            return routes[i].answer(site, exchange, exchange->path + length);
        fail(&exchange->error, "this path takes only %s.", routes[i].method);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    return answer_nothing(exchange);
}
