#include "http/guard.h"

#include "import/scanner.h"
#include "text/prefix.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { RANDOM_BYTES = 16, SHORTEST_TOKEN = 16, LONGEST_TOKEN = 256 };

/* Those of a bearer token, all of which can stand in an address too. */
#define TOKEN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~+/="

static bool make_random_token(struct guard *guard, struct error *error)
{
    unsigned char bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0) {
        fail(error, "cannot make a random token: %s.", strerror(errno));
        return advise(error, "Give one in a file, with --token-file.");
    }
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(guard->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool save_token(const struct guard *guard, const char *path, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_saved = descriptor >= 0 && dprintf(descriptor, "%s\n", guard->token) > 0;
    if (!is_saved) {
        fail(error, "cannot save a token in %s: %s.", path, strerror(errno));
        advise(error, "Give --token-file a path in a folder that you can write to.");
    }
    if (descriptor >= 0)
        close(descriptor);
    return is_saved;
}

/* An editor may put these around a token, and Prometheus sends a byte order mark along. */
static struct text without_padding(const char *token)
{
    struct scanner text = {token, token + strlen(token)};
    scan_literal(&text, BYTE_ORDER_MARK);
    struct scanner line = scan_line(&text);
    return scan_rest(&line);
}

static bool refuse_token_file(const char *path, int cause, struct error *error)
{
    fail(error, "cannot read the token in %s: %s.", path, strerror(cause));
    return advise(error, "Give --token-file a file that you can read.");
}

bool guard_choose_token(struct guard *guard, const char *path, struct error *error)
{
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file && (!path || errno == ENOENT))
        return make_random_token(guard, error) && (!path || save_token(guard, path, error));
    if (!file)
        return refuse_token_file(path, errno, error);
    char line[2 * LONGEST_TOKEN] = "";
    int cause = !fgets(line, sizeof line, file) && ferror(file) ? errno : 0;
    fclose(file);
    if (cause != 0)
        return refuse_token_file(path, cause, error);
    struct text token = without_padding(line);
    snprintf(guard->token, sizeof guard->token, "%.*s", (int)token.length, token.bytes);
    if (token.length >= SHORTEST_TOKEN && token.length <= LONGEST_TOKEN &&
        strspn(guard->token, TOKEN_LETTERS) == token.length)
        return true;
    fail(error,
         "the first line of %s is not a token: %d to %d letters, digits or any of -._~+/=", path,
         SHORTEST_TOKEN, LONGEST_TOKEN);
    return advise(error, "Name a file that does not exist, and lapse writes a random token there.");
}

/* Any port will do, because a tunnel may change it. A page's own name never is one of these. */
static bool is_loopback_name(const char *host)
{
    char name[64];
    struct in_addr address;
    size_t length = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length > strlen(host) || length >= sizeof name)
        return false;
    const char *port = host + length;
    if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")] != '\0'))
        return false;
    snprintf(name, sizeof name, "%.*s", (int)length, host);
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

/* Behind a proxy that adds TLS, the page's own origin is https. */
static bool is_origin_of(const char *origin, const char *host)
{
    static const char *const schemes[] = {"http://", "https://"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (begins_with(origin, schemes[i]))
            return strcasecmp(origin + strlen(schemes[i]), host) == 0;
    return false;
}

/* It takes as long wherever the first wrong letter is. */
static bool is_token(const struct guard *guard, const char *given)
{
    size_t length = strlen(guard->token);
    volatile unsigned char difference = 0;
    struct text token = without_padding(given ? given : "");
    if (token.length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        difference |= (unsigned char)(token.bytes[i] ^ guard->token[i]);
    return difference == 0;
}

enum guard_verdict guard_judge(const struct guard *guard, const struct credentials *credentials)
{
    static const char bearer[] = "Bearer ";
    const char *header = credentials->authorization;
    if (!credentials->host || !(guard->allows_any_host || is_loopback_name(credentials->host)))
        return GUARD_WRONG_HOST;
    if (credentials->origin && !is_origin_of(credentials->origin, credentials->host))
        return GUARD_WRONG_ORIGIN;
    bool has_bearer = header && strncasecmp(header, bearer, sizeof bearer - 1) == 0;
    return is_token(guard, has_bearer ? header + sizeof bearer - 1 : credentials->token)
               ? GUARD_ADMITS
               : GUARD_WRONG_TOKEN;
}
