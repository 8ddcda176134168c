#include "formats/json.h"

#include "text/safe_text.h"
#include "view/summary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_piece(void *to, const char *piece, size_t length)
{
    fwrite_unlocked(piece, 1, length, to);
}

bool json_start(struct json *json, FILE *to)
{
    *json = (struct json){yajl_gen_alloc(NULL), false};
    return json->generator && yajl_gen_config(json->generator, yajl_gen_beautify, 1) &&
           yajl_gen_config(json->generator, yajl_gen_indent_string, "  ") &&
           yajl_gen_config(json->generator, yajl_gen_print_callback, print_piece, to);
}

bool json_finish(struct json *json)
{
    yajl_gen_free(json->generator);
    return !json->failed;
}

static yajl_gen keyed(struct json *json, const char *key)
{
    if (key)
        yajl_gen_string(json->generator, (const unsigned char *)key, strlen(key));
    return json->generator;
}

void json_open_object(struct json *json, const char *key)
{
    yajl_gen_map_open(keyed(json, key));
}

void json_close_object(struct json *json)
{
    yajl_gen_map_close(json->generator);
}

void json_open_array(struct json *json, const char *key)
{
    yajl_gen_array_open(keyed(json, key));
}

void json_close_array(struct json *json)
{
    yajl_gen_array_close(json->generator);
}

void json_null(struct json *json, const char *key)
{
    yajl_gen_null(keyed(json, key));
}

void json_boolean(struct json *json, const char *key, bool value)
{
    yajl_gen_bool(keyed(json, key), value);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, value);
    yajl_gen_number(keyed(json, key), digits, (size_t)length);
}

void json_figure(struct json *json, const char *key, uint64_t value)
{
    if (value == NO_FIGURE)
        json_null(json, key);
    else
        json_number(json, key, value);
}

void json_real(struct json *json, const char *key, double value)
{
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%.15g", value);
    if (strtod(digits, NULL) != value)
        length = snprintf(digits, sizeof digits, "%.17g", value);
    if (isfinite(value))
        yajl_gen_number(keyed(json, key), digits, (size_t)length);
    else
        json_null(json, key);
}

void json_text(struct json *json, const char *key, struct text text)
{
    char *safe = text.bytes ? safe_text(text, KEEP_ALL_CONTROLS) : NULL;
    json->failed |= text.bytes && !safe;
    if (safe)
        yajl_gen_string(keyed(json, key), (const unsigned char *)safe, strlen(safe));
    else
        json_null(json, key);
    free(safe);
}

void json_string(struct json *json, const char *key, const char *string)
{
    json_text(json, key, string ? text_of_string(string) : (struct text){NULL, 0});
}
