#include "formats/labels.h"

#include <stdlib.h>
#include <string.h>

struct labeller {
    struct labels *labels;
    label_printer *print;
    struct index_map uses; /* the last number given to each label, by its hash */
};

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
static char *make_unique(struct labeller *labeller, char *label)
{
    while (label) {
        uint32_t *uses = index_map_slot(&labeller->uses, hash_bytes(0, label, strlen(label)));
        char *numbered = NULL;
        if (uses && *uses == NO_INDEX) {
            *uses = 1;
            break;
        }
        if (uses && asprintf(&numbered, "%s #%u", label, ++*uses) < 0)
            numbered = NULL;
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
    if (name && open_printout(&printout)) {
        const char *shown = name[0] ? name : "(unnamed)";
        if (print)
            print(printout.to, shown);
        else
            fputs(shown, printout.to);
        label = close_printout(&printout);
    }
    free(name);
    return label;
}

static bool set_label(struct labeller *labeller, uint32_t index, char *name)
{
    char *label = make_unique(labeller, fit_to_format(name, labeller->print));
    labeller->labels->of_zones.at[index] = label;
    return label != NULL;
}

bool labels_build(struct labels *labels, const struct summary *summary, label_printer *print)
{
    const struct profile *profile = summary->profile;
    struct labeller labeller = {labels, print, {NULL, 0, 0}};
    *labels = (struct labels){{NULL, 0, 0}};
    bool succeeded = ARRAY_FILL(labels->of_zones, profile->zones.count + 1);
    succeeded = succeeded &&
                set_label(&labeller, profile->zones.count, zone_label(summary->labels, NO_INDEX));
    for (uint32_t i = 0; succeeded && i < profile->zones.count; i++)
        succeeded = set_label(&labeller, i, zone_label(summary->labels, i));
    index_map_free(&labeller.uses);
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
