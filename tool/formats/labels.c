#include "formats/labels.h"

#include <stdlib.h>
#include <string.h>

struct printout {
    FILE *to;
    char *text;
    size_t size;
};

static bool open_printout(struct printout *printout)
{
    *printout = (struct printout){NULL, NULL, 0};
    printout->to = open_memstream(&printout->text, &printout->size);
    return printout->to != NULL;
}

static char *close_printout(struct printout *printout)
{
    if (fclose(printout->to) == 0)
        return printout->text;
    free(printout->text);
    return NULL;
}

/* Takes the label over. Names that look like escapes or labels can still clash. */
static char *make_unique(struct index_map *last_numbers, char *label)
{
    while (label) {
        uint32_t *uses = index_map_slot(last_numbers, hash_bytes(0, label, strlen(label)));
        if (uses && *uses == NO_INDEX) {
            *uses = 1;
            break;
        }
        char *numbered = uses ? text_format("%s #%u", label, ++*uses) : NULL;
        free(label);
        label = numbered;
    }
    return label;
}

/* Takes the name over. */
static char *fit_to_format(char *name, label_printer *print)
{
    struct printout printout;
    char *label = NULL;
    if (name && print && open_printout(&printout)) {
        print(printout.to, name[0] ? name : "(unnamed)");
        label = close_printout(&printout);
    } else if (name && !print) {
        label = strdup(name[0] ? name : "(unnamed)");
    }
    free(name);
    return label;
}

bool labels_build(struct labels *labels, const struct summary *summary, label_printer *print)
{
    struct index_map last_numbers = {NULL, 0, 0};
    *labels = (struct labels){{NULL, 0, 0}};
    bool succeeded = ARRAY_FILL(labels->of_zones, summary->profile->zones.count + 1);
    for (uint32_t i = 0; succeeded && i < labels->of_zones.count; i++) {
        char *label = fit_to_format(zone_label(summary->labels, i == 0 ? NO_INDEX : i - 1), print);
        labels->of_zones.at[i] = make_unique(&last_numbers, label);
        succeeded = labels->of_zones.at[i] != NULL;
    }
    index_map_free(&last_numbers);
    return succeeded;
}

void labels_free(struct labels *labels)
{
    for (uint32_t i = 0; i < labels->of_zones.count; i++)
        free(labels->of_zones.at[i]);
    free(labels->of_zones.at);
}

char *label_of_text(struct text text, label_printer *print)
{
    return fit_to_format(safe_text(text, KEEP_NO_CONTROLS), print);
}

char *label_of_thread(const struct profile *profile, const struct profile_thread *thread)
{
    struct printout printout;
    if (!open_printout(&printout))
        return NULL;
    report_print_thread_title(printout.to, profile, thread);
    return close_printout(&printout);
}

char *label_of_report(const struct report *report)
{
    struct printout printout;
    if (!open_printout(&printout))
        return NULL;
    report_print_title(printout.to, report);
    return close_printout(&printout);
}
