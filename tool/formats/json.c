#include "formats/json.h"

#include "view/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void flush_pieces(struct json *json)
{
    fwrite(json->pieces, 1, json->pieces_size, json->to);
    json->pieces_size = 0;
}

/* yajl hands over a few bytes at a time, and a call to stdio for each would double the time. */
static void print_piece(void *context, const char *piece, size_t length)
{
    struct json *json = context;
    if (length > sizeof json->pieces - json->pieces_size) {
        flush_pieces(json);
        fwrite(piece, 1, length, json->to);
        return;
    }
    char *out = json->pieces + json->pieces_size;
    json->pieces_size += length;
    if (length == 1)
        *out = *piece;
    else
        memcpy(out, piece, length);
}

bool json_start(struct json *json, FILE *to)
{
    *json = (struct json){.generator = yajl_gen_alloc(NULL), .to = to};
    json->failed = !json->generator || !yajl_gen_config(json->generator, yajl_gen_beautify, 1) ||
                   !yajl_gen_config(json->generator, yajl_gen_indent_string, "  ") ||
                   !yajl_gen_config(json->generator, yajl_gen_print_callback, print_piece, json);
    return !json->failed;
}

bool json_start_compact(struct json *json, FILE *to)
{
    return json_start(json, to) && yajl_gen_config(json->generator, yajl_gen_beautify, 0);
}

bool json_finish(struct json *json)
{
    flush_pieces(json);
    if (json->generator)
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
    char digits[QUANTITY_MOST_DIGITS];
    const char *end = quantity_put_digits(digits, value, 1);
    yajl_gen_number(keyed(json, key), digits, (size_t)(end - digits));
}

void json_figure(struct json *json, const char *key, uint64_t value)
{
    if (value == NO_FIGURE)
        json_null(json, key);
    else
        json_number(json, key, value);
}

struct quantity json_digits_of(double value)
{
    struct quantity digits;
    snprintf(digits.text, sizeof digits.text, "%.15g", value);
    if (strtod(digits.text, NULL) != value)
        snprintf(digits.text, sizeof digits.text, "%.17g", value);
    return digits;
}

void json_real(struct json *json, const char *key, double value)
{
    struct quantity digits = json_digits_of(value);
    if (isfinite(value))
        yajl_gen_number(keyed(json, key), digits.text, strlen(digits.text));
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

void json_take_string(struct json *json, const char *key, char *string)
{
    json->failed |= !string;
    json_string(json, key, string);
    free(string);
}

void json_label_value(struct json *json, const char *key, const struct profile_label *label)
{
    char digits[24];
    if (!label_has_value(label)) {
        json_null(json, key);
        return;
    }
    label_format_value(label, digits);
    yajl_gen_number(keyed(json, key), digits, strlen(digits));
}

void json_label(struct json *json, const struct profile_label *label)
{
    json_text(json, "text", label_text(label));
    json_label_value(json, "value", label);
}

void json_open_notice(struct json *json, const struct notice *notice)
{
    json_open_object(json, NULL);
    json_string(json, "code", notice->code);
    json_number(json, "count", notice->count);
    json_string(json, "text", notice->text);
}
