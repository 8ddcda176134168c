/* Puts entries into the log's ring, from any thread of any process. */
#ifndef LAPSE_MEMORY_WRITER_H
#define LAPSE_MEMORY_WRITER_H

#include "count/memory/log.h"

#include <link.h>

extern struct allocation_log *allocation_log; /* or NULL */

bool writer_connect(const struct link_map *first);
/* Returns NULL, and counts a loss, if the command makes no room. The entry must be finished. */
struct log_entry *writer_start(size_t words, struct allocation_account *account);

static inline void writer_finish(struct log_entry *entry, enum entry_kind kind)
{
    store_release(&entry->head, entry->head | kind);
}

#endif
