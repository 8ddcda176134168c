/* Reads what the sampler finds beside its tables: numbers of samples, locks, and memory over time.
 */
#include "profile/reader.h"

static struct frame_decoder numbers_of_section(struct reader *reader, enum section_kind kind)
{
    const size_t head = sizeof(struct region_section);
    return reader_numbers(reader, reader_first_section(reader, kind, head), head);
}

static bool has_more_numbers(const struct reader *reader, const struct frame_decoder *numbers)
{
    return numbers->at != numbers->end && reader->result == READ_OK;
}

static void read_locks(struct reader *reader, struct profile_process *process)
{
    struct frame_decoder numbers = numbers_of_section(reader, SECTION_LOCKS);
    while (has_more_numbers(reader, &numbers)) {
        struct profile_lock lock = {.address = decode_number(&numbers)};
        lock.ns = decode_number(&numbers);
        lock.name = reader_text(reader, (uint32_t)decode_number(&numbers));
        lock.role = (uint32_t)decode_number(&numbers);
        lock.tid = (uint32_t)decode_number(&numbers);
        lock.holder_tid = (uint32_t)decode_number(&numbers);
        for (size_t i = 0; i < CALLERS_NAMED; i++)
            lock.site.zones[i] = reader_zone(reader, (uint32_t)decode_number(&numbers));
        if (!numbers.at || lock.role >= LOCK_ROLES)
            reader_fail(reader, READ_DAMAGED);
        else
            reader_has_memory(reader, ARRAY_APPEND(process->locks, lock));
    }
}

static void read_counter_changes(struct reader *reader, struct profile_process *process)
{
    struct frame_decoder numbers = numbers_of_section(reader, SECTION_COUNTER_CHANGES);
    while (has_more_numbers(reader, &numbers)) {
        struct counter_change change = {.counter = (uint32_t)decode_number(&numbers)};
        change.ticks = decode_number(&numbers);
        change.values.last = double_of_bits(decode_number(&numbers));
        change.values.min = double_of_bits(decode_number(&numbers));
        change.values.max = double_of_bits(decode_number(&numbers));
        if (!numbers.at || change.counter >= process->counters.count)
            reader_fail(reader, READ_DAMAGED);
        else
            reader_has_memory(reader, ARRAY_APPEND(process->counter_changes, change));
    }
}

void read_findings(struct reader *reader, struct profile_process *process)
{
    struct frame_decoder counts = numbers_of_section(reader, SECTION_SAMPLE_COUNTS);
    for (size_t i = 0; i < MOST_SAMPLE_COUNTS && counts.at && has_more_numbers(reader, &counts);
         i++)
        process->samples_by_column[i] = decode_number(&counts);
    read_locks(reader, process);
    read_counter_changes(reader, process);
}
