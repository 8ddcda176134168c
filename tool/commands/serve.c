/* lapse serve: the web view, and /metrics for Prometheus. */
#include "commands/commands.h"
#include "commands/reading.h"
#include "formats/web/page.h"
#include "http/routes.h"
#include "source/baseline.h"
#include "source/source.h"

enum { USUAL_PORT = 7470, USUAL_MOST_SERIES = 10000, FEWEST_SERIES = 100 };

enum {
    OPTION_PORT,
    OPTION_BEFORE,
    OPTION_ALL,
    OPTION_LISTEN,
    OPTION_TOKEN_FILE,
    OPTION_MAX_SERIES,
    OPTION_RATE,
    OPTION_EVENT,
    OPTION_INLINED
};

static const struct command_option options[] = {
    [OPTION_PORT] = {"port", 0, "N", "0 picks a free one; by default 7470, if that is free"},
    [OPTION_BEFORE] = {"before", 0, "SOURCE", "an earlier profile to compare with"},
    [OPTION_ALL] = {"all", 0, NULL, "all of your processes as they come and go, as with no SOURCE"},
    [OPTION_LISTEN] = {"listen", 0, "ADDRESS",
                       "listen beyond loopback, such as on 0.0.0.0; nothing is encrypted"},
    [OPTION_TOKEN_FILE] = {"token-file", 0, "FILE",
                           "take the token from this file, or save a new one there"},
    [OPTION_MAX_SERIES] = {"max-series", 0, "N", "the cap on /metrics; 10000 by default"},
    [OPTION_RATE] = ATTACH_RATE_OPTION,
    [OPTION_EVENT] = EVENT_OPTION,
    [OPTION_INLINED] = INLINED_OPTION,
};

static bool check_options(const struct invocation *invocation, uint32_t port, struct error *error)
{
    const char *source = invocation->operands[0];
    if (port > UINT16_MAX) {
        fail(error, "there is no port %u.", port);
        return advise(error, "Give --port a number up to 65535, or 0 for a free one.");
    }
    if (source && invocation->values[OPTION_ALL]) {
        fail(error, "--all serves every process, and '%s' is one source.", source);
        return advise(error, "Give only one of them.");
    }
    static const size_t need_source[] = {OPTION_EVENT, OPTION_BEFORE, OPTION_RATE};
    for (size_t i = 0; !source && i < COUNT_OF(need_source); i++) {
        if (invocation->values[need_source[i]]) {
            fail(error, "--%s needs a SOURCE.", options[need_source[i]].name);
            return advise(error, "Name the profile to show.");
        }
    }
    return true;
}

static bool listen_and_answer(const struct invocation *invocation, struct site *site, uint16_t port,
                              struct error *error)
{
    const char *const *values = invocation->values;
    struct server server = {.answer = routes_answer, .context = site};
    struct error lack = {0};
    if (!guard_choose_token(&server.guard, values[OPTION_TOKEN_FILE], error) ||
        !listener_open(&server.listener,
                       values[OPTION_LISTEN] ? values[OPTION_LISTEN] : "127.0.0.1", port,
                       !values[OPTION_PORT], error))
        return false;
    bool has_page = web_page_check(&lack);
    if (!has_page)
        error_print(&lack);
    return server_run(&server, has_page ? "/" : "/metrics", error);
}

/* Only a running process is read anew in a comparison. */
static bool open_comparison(struct served *served, struct baseline *baseline, const char *earlier,
                            struct error *error)
{
    if (!served_open_if_running(served, error))
        return false;
    const char *const sources[SIDES] = {earlier, served->source};
    served->is_compared = true;
    bool succeeded =
        baseline_read_sides(baseline, sources, served->options.event, &served->first, error);
    served->first.shows_inlined = baseline->before.shows_inlined = served->options.shows_inlined;
    return succeeded;
}

static bool serve(struct invocation *invocation, struct error *error)
{
    uint32_t port = USUAL_PORT;
    const char *earlier = invocation->values[OPTION_BEFORE];
    struct baseline baseline = {0};
    struct site site = {
        .served = {.source = invocation->operands[0],
                   .options = reading_options(invocation, NEEDS_ALL_MEASURES | NEEDS_LINES)},
        .baseline = earlier ? &baseline : NULL,
        .metrics = {.most_series = USUAL_MOST_SERIES}};
    bool succeeded = option_number(invocation, OPTION_PORT, 0, &port, error) &&
                     option_number(invocation, OPTION_MAX_SERIES, FEWEST_SERIES,
                                   &site.metrics.most_series, error) &&
                     reading_parse_watching(invocation, &site.served.options, error) &&
                     check_options(invocation, port, error) &&
                     (earlier ? open_comparison(&site.served, &baseline, earlier, error)
                              : served_open(&site.served, error)) &&
                     listen_and_answer(invocation, &site, (uint16_t)port, error);
    baseline_free(&baseline);
    metrics_free(&site.metrics);
    served_close(&site.served);
    return succeeded;
}

const struct command serve_command = {
    .name = "serve",
    .operands = "[SOURCE] [OPTIONS]",
    .summary = "Show a profile in a browser, and offer /metrics to Prometheus",
    .details = SOURCE_HELP "\n\n"
                           "It prints an address that holds a secret token, and runs until Ctrl-C.",
    .options = options,
    .option_count = COUNT_OF(options),
    .most_operands = 1,
    .run = serve,
};
