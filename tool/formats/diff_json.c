/* A comparison as JSON. Its fields are kept for ever; docs/reference.md lists them. */
#include "formats/diff_report.h"
#include "formats/json.h"

#include <math.h>

static void write_change(struct json *json, const char *key, const struct change *change)
{
    double amount = change_amount(change);
    json_open_object(json, key);
    json_real(json, "before", change->typical[SIDE_BEFORE]);
    json_real(json, "after", change->typical[SIDE_AFTER]);
    json_real(json, "change", amount);
    json_real(json, "percent", change_percent(change, amount));
    json_real(json, "low", amount - change->margin);
    json_real(json, "high", amount + change->margin);
    json_close_object(json);
}

static void write_row(struct json *json, const struct profile *profile, const struct diff_row *row)
{
    uint32_t file = profile->zones.at[row->zone].file;
    json_open_object(json, NULL);
    json_text(json, "name", profile_zone_name(profile, row->zone));
    json_text(json, "full_name", profile_zone_full_name(profile, row->zone));
    json_string(json, "file", file == NO_INDEX ? NULL : profile->texts.at[file].bytes);
    json_string(json, "verdict", diff_verdict_names[row->verdict]);
    json_boolean(json, "fails", row->fails_gate);
    json_boolean(json, "on_edges", row->count == COUNT_ON_EDGES);
    for (int measure = 0; measure < COMPARED_FIGURES; measure++)
        write_change(json, diff_figure_names[measure], &row->changes[measure]);
    json_close_object(json);
}

bool diff_write_json(FILE *to, const struct diff_report *report)
{
    static const char *const sides[SIDES] = {"before", "after"};
    static const char *const certainties[] = {
        [CERTAINTY_NONE] = "none", [CERTAINTY_INTERVAL] = "interval", [CERTAINTY_EXACT] = "exact"};
    const struct diff *diff = report->diff;
    struct json document;
    struct json *json = &document;
    if (!json_start(json, to))
        return false;
    json_open_object(json, NULL);
    json_string(json, "event", diff->measure.name);
    json_string(json, "unit", quantity_unit_name(diff->measure.unit));
    for (uint32_t side = 0; side < SIDES; side++) {
        json_open_object(json, sides[side]);
        json_string(json, "source", report->sources[side]);
        json_number(json, "runs", diff->runs[side].count);
        json_close_object(json);
    }
    json_string(json, "certainty", certainties[diff->certainty]);
    json_real(json, "confidence", diff->certainty == CERTAINTY_INTERVAL ? DIFF_CONFIDENCE : NAN);
    json_real(json, "fail_above", diff->gate_percent);
    json_number(json, "failures", diff->failures);
    json_boolean(json, "total_fails", diff->whole_fails_gate);
    json_number(json, "doubts", diff->doubts);
    json_number(json, "uncounted", diff->uncounted);
    for (uint32_t i = 0; json_next_value(json, "warnings", i, report->notices->count); i++) {
        json_open_notice(json, &report->notices->at[i]);
        json_close_object(json);
    }
    write_change(json, "total", &diff->whole);
    for (uint32_t i = 0; json_next_value(json, "zones", i, diff->rows.count); i++)
        if (diff_report_shows(report, i))
            write_row(json, &diff->profile, &diff->rows.at[i]);
    json_close_object(json);
    return json_finish(json);
}
