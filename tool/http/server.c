#include "http/server.h"

#include "os/os.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { IDLE_SECONDS = 60 };

static const struct {
    unsigned status;
    const char *cause;
    const char *advice;
} refusals[] = {
    [GUARD_WRONG_HOST] = {MHD_HTTP_FORBIDDEN, "this server answers only to the name localhost.",
                          "To reach it by another, start `lapse serve` with --listen."},
    [GUARD_WRONG_ORIGIN] = {MHD_HTTP_FORBIDDEN, "this server answers only its own page.",
                            "Open the address that `lapse serve` printed."},
    [GUARD_WRONG_TOKEN] = {MHD_HTTP_UNAUTHORIZED, "the token is missing or wrong.",
                           "Open the whole address that `lapse serve` printed, or send its token "
                           "as a bearer token."},
};

/* The address holds the token, so it must not reach a cache or another site. */
static const char *const headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Content-Security-Policy", "frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

static const char *header_of(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static unsigned judge_and_answer(const struct server *server, struct MHD_Connection *connection,
                                 struct exchange *exchange)
{
    struct credentials credentials = {
        header_of(connection, MHD_HTTP_HEADER_HOST), header_of(connection, MHD_HTTP_HEADER_ORIGIN),
        header_of(connection, MHD_HTTP_HEADER_AUTHORIZATION),
        MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token")};
    enum guard_verdict verdict = guard_judge(&server->guard, &credentials);
    if (verdict == GUARD_ADMITS)
        return server->answer(server->context, exchange);
    fail(&exchange->error, "%s", refusals[verdict].cause);
    advise(&exchange->error, "%s", refusals[verdict].advice);
    return refusals[verdict].status;
}

/* Takes over `bytes`. */
static enum MHD_Result send_answer(const struct server *server, struct MHD_Connection *connection,
                                   unsigned status, const char *type, char *bytes, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(size, bytes, free);
    if (!response) {
        free(bytes);
        return MHD_NO;
    }
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, "Lapse-Server", server->start);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **has_begun)
{
    (void)version;
    (void)upload;
    /* An answer before the request's end would close the connection. No route takes a body. */
    if (!*has_begun || *upload_size > 0) {
        *has_begun = server;
        *upload_size = 0;
        return MHD_YES;
    }
    char *bytes = NULL;
    size_t size = 0;
    const char *viewer = header_of(connection, "Lapse-Viewer");
    struct exchange exchange = {.method = strcmp(method, "HEAD") == 0 ? "GET" : method,
                                .path = path,
                                .viewer = viewer ? viewer : "",
                                .body = open_memstream(&bytes, &size),
                                .type = TEXT_TYPE};
    if (!exchange.body)
        return MHD_NO;
    exchange.is_beyond_loopback = !((const struct server *)server)->listener.is_loopback;
    unsigned status = judge_and_answer(server, connection, &exchange);
    bool is_whole = !ferror(exchange.body);
    if (fclose(exchange.body) != 0 || !is_whole) {
        fail_for_memory(&exchange.error);
        status = MHD_HTTP_INTERNAL_SERVER_ERROR;
    }
    if (status == MHD_HTTP_OK)
        return send_answer(server, connection, status, exchange.type, bytes, size);
    free(bytes);
    int length = asprintf(&bytes, "lapse: %s\n%s\n", exchange.error.cause, exchange.error.advice);
    return length < 0 ? MHD_NO
                      : send_answer(server, connection, status, TEXT_TYPE, bytes, (size_t)length);
}

static void print_address(const struct server *server, const char *path)
{
    printf("http://%s%s?token=", server->listener.authority, path);
    /* In a query, a plus would stand for a space. */
    for (const char *letter = server->guard.token; *letter; letter++)
        printf(*letter == '+' ? "%%%02X" : "%c", *letter);
    putchar('\n');
    fflush(stdout);
}

bool server_run(struct server *server, const char *first_path, struct error *error)
{
    sigset_t endings;
    int ending;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    snprintf(server->start, sizeof server->start, "%" PRIu64, os_wall_ns());
    server->guard.allows_any_host = !server->listener.is_loopback;
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, on_request, server,
                         MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!daemon) {
        fail(error, "cannot start the web server.");
        return advise(error, "Check the limits on threads and open files, with `ulimit -a`.");
    }
    print_address(server, first_path);
    sigwait(&endings, &ending);
    MHD_stop_daemon(daemon);
    return true;
}
