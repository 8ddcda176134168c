/* The part of a report that names the functions whose hooks cost more than their bodies. */
#include "analysis/own_cost.h"
#include "formats/json.h"
#include "formats/report_parts.h"

#include <stdlib.h>
#include <string.h>

/* As a glob that matches only this name, in a shell's single quotes. */
static bool write_exclusion(FILE *to, struct text name)
{
    char *safe = safe_text(name, KEEP_NO_CONTROLS);
    fputs(" --exclude '", to);
    for (const char *at = safe; at && *at; at++) {
        if (*at == '\'')
            fputs("'\\''", to);
        else
            fprintf(to, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    }
    fputc('\'', to);
    free(safe);
    return safe != NULL;
}

bool hooks_advice_write(FILE *to, const struct report *report)
{
    const struct summary *summary = &report->whole.summary;
    struct costly_hooks costly = own_cost_find_costly_hooks(summary);
    bool succeeded = true;
    if (costly.count == 0)
        return succeeded;
    fprintf(to, "\nThe hooks of %s cost more than %s.%s\nTo leave %s out:  lapse cc",
            costly.count == 1 ? "one function" : "these functions",
            costly.count == 1 ? "its body" : "their bodies",
            report->profile->is_corrected || summary->left_out > 0
                ? ""
                : " --corrected takes that out of the figures.",
            costly.count == 1 ? "it" : "them");
    for (uint32_t i = 0; i < costly.count; i++)
        succeeded &= write_exclusion(to, summary_zone_name(summary, costly.zones[i]));
    fputs(" ...\n", to);
    return succeeded;
}

void hooks_advice_write_json(struct json *json, const struct report *report)
{
    struct costly_hooks costly = own_cost_find_costly_hooks(&report->whole.summary);
    for (uint32_t i = 0; json_next_object(json, "costly_hooks", i, costly.count); i++) {
        json_number(json, "id", costly.zones[i]);
        json_text(json, "name", summary_zone_name(&report->whole.summary, costly.zones[i]));
    }
}
