#include "trace/entry.h"

bool entry_list_add(struct entry_list *list, struct entry entry, const struct profile_label *label)
{
    struct region_label record;
    entry.label =
        label ? label_store_add(&list->labels, &record, label_to_record(label, &record)) : 0;
    return entry.label != NO_INDEX && ARRAY_APPEND(list->entries, entry);
}

void entry_list_empty(struct entry_list *list)
{
    list->entries.count = 0;
    list->labels.count = 0;
}

void entry_list_free(struct entry_list *list)
{
    free(list->entries.at);
    free(list->labels.at);
    *list = (struct entry_list){0};
}
