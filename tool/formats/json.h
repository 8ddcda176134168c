/* Streams JSON through yajl. A NULL key writes a value into an array. */
#ifndef LAPSE_FORMATS_JSON_H
#define LAPSE_FORMATS_JSON_H

#include "text/quantity.h"
#include "view/notices.h"

#include <stdio.h>
#include <yajl/yajl_gen.h>

struct json {
    yajl_gen generator;
    bool failed;
    FILE *to;
    size_t pieces_size;
    char pieces[1 << 14];
};

bool json_start(struct json *json, FILE *to);
/* Without line breaks or indents. */
bool json_start_compact(struct json *json, FILE *to);
/* Returns false if memory ran out on the way. */
bool json_finish(struct json *json);

void json_open_object(struct json *json, const char *key);
void json_close_object(struct json *json);
void json_open_array(struct json *json, const char *key);
void json_close_array(struct json *json);
/* These two are the condition of a loop over `count` items, whose `index` goes up from 0. They open
 * and close an array around it, and the second also an object around each turn. */
static inline bool json_next_value(struct json *json, const char *key, uint32_t index,
                                   uint32_t count)
{
    if (index == 0)
        json_open_array(json, key);
    if (index == count)
        json_close_array(json);
    return index < count;
}

static inline bool json_next_object(struct json *json, const char *key, uint32_t index,
                                    uint32_t count)
{
    if (index > 0)
        json_close_object(json);
    if (json_next_value(json, key, index, count))
        json_open_object(json, NULL);
    return index < count;
}

void json_null(struct json *json, const char *key);
void json_boolean(struct json *json, const char *key, bool value);
void json_number(struct json *json, const char *key, uint64_t value);
/* null for NO_FIGURE. */
void json_figure(struct json *json, const char *key, uint64_t value);
/* Digits that read back as the same double, and no noise where 15 are enough. */
struct quantity json_digits_of(double value);
/* null if it is not finite. */
void json_real(struct json *json, const char *key, double value);
/* null for a NULL text. Bytes that are not UTF-8 become \xNN. */
void json_text(struct json *json, const char *key, struct text text);
void json_string(struct json *json, const char *key, const char *string);
/* Frees the string. NULL stands for one that there was no memory for. */
void json_take_string(struct json *json, const char *key, char *string);
/* A label's "text" and "value", each null if it has none. `label` may be NULL. */
void json_label(struct json *json, const struct profile_label *label);
/* The second of those alone. */
void json_label_value(struct json *json, const char *key, const struct profile_label *label);
/* Leaves its object open. */
void json_open_notice(struct json *json, const struct notice *notice);

#endif
