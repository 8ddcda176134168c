#include "formats/web/fields.h"

#include <math.h>

void web_write_scale(struct json *json, enum cell_kind kind, const char *unit)
{
    struct quantity_scale scale = quantity_scale_of(kind == CELL_COST ? unit : BYTES_NAME);
    json_open_array(json, "scale");
    for (size_t i = 0; kind != CELL_COUNT && kind != CELL_SHARE && i < scale.count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%s%s", scale.units[i].name, kind == CELL_RATE ? "/s" : "");
        json_open_array(json, NULL);
        json_string(json, NULL, name);
        json_real(json, NULL, scale.units[i].size);
        json_close_array(json);
    }
    json_close_array(json);
}

void web_open_column(struct json *json, const struct column *column, const char *unit)
{
    json_open_object(json, NULL);
    json_string(json, "key", column->key);
    json_string(json, "title", column->header);
    json_string(json, "help", column->help);
    json_boolean(json, "isInTable", column->places & IN_TABLES);
    json_boolean(json, "isShare", column->kind == CELL_SHARE);
    json_number(json, "givesWay", (uint64_t)column->gives_way);
    web_write_scale(json, column->kind, unit);
}

void web_write_name(struct json *json, const char *key, struct text name)
{
    json_take_string(json, key, safe_text(name, KEEP_NO_CONTROLS));
}

void web_write_label(struct json *json, const struct profile_label *label)
{
    char digits[24];
    if (label_text(label).bytes)
        web_write_name(json, "text", label_text(label));
    /* A string, because the page's numbers have only 53 bits. */
    if (label_has_value(label)) {
        label_format_value(label, digits);
        json_string(json, "value", digits);
    }
}

void web_write_counter_value(struct json *json, const char *key, double value)
{
    if (isfinite(value))
        json_real(json, key, value);
    else
        json_string(json, key, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}
