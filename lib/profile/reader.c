#include "profile/reader.h"

#include <inttypes.h>
#include <string.h>

bool reader_fail(struct reader *reader, enum read_result result)
{
    if (reader->result == READ_OK)
        reader->result = result;
    return false;
}

const void *reader_peek(struct reader *reader, uint32_t offset, uint64_t size)
{
    if (offset < REGION_LEAST_HEADER_SIZE || offset % 8 != 0 || offset + size > reader->size)
        reader_fail(reader, READ_DAMAGED);
    return reader->result == READ_OK ? reader->base + offset : NULL;
}

const void *reader_visit(struct reader *reader, uint32_t offset, uint64_t size)
{
    if (size > reader->budget)
        reader_fail(reader, READ_DAMAGED);
    reader->budget -= smaller_of(size, reader->budget);
    return reader_peek(reader, offset, size);
}

const void *reader_follow(struct reader *reader, struct list_walk *walk, uint32_t offset,
                          uint64_t size)
{
    if (offset == walk->marked)
        reader_fail(reader, READ_DAMAGED);
    if ((walk->length & (walk->length + 1)) == 0)
        walk->marked = offset;
    walk->length++;
    return reader_visit(reader, offset, size);
}

static uint32_t remember_index(struct reader *reader, uint64_t key, uint32_t index)
{
    uint32_t *slot = index == NO_INDEX ? NULL : index_map_slot(&reader->known, key);
    return reader_has_memory(reader, slot) ? (*slot = index) : NO_INDEX;
}

bool reader_claim_root(struct reader *reader, uint32_t offset)
{
    uint64_t key = UINT64_C(2) << 32 | offset;
    if (index_map_get(&reader->known, key) != NO_INDEX)
        return reader_fail(reader, READ_DAMAGED);
    return remember_index(reader, key, 0) != NO_INDEX;
}

uint32_t reader_text(struct reader *reader, uint32_t offset)
{
    uint32_t index = index_map_get(&reader->known, offset);
    if (offset == 0 || index != NO_INDEX)
        return index;
    const struct region_text *text = reader_peek(reader, offset, sizeof *text);
    uint32_t length = text ? READ_FIELD(text, length) : 0;
    if (length > REGION_TEXT_MAX)
        reader_fail(reader, READ_DAMAGED);
    if (!reader_visit(reader, offset, sizeof *text + length))
        return NO_INDEX;
    return remember_index(reader, offset,
                          profile_add_text(reader->profile, (const char *)(text + 1), length));
}

static uint32_t name_by_offset(struct profile *profile, const struct profile_zone *zone)
{
    char name[128];
    const char *path = profile->texts.at[zone->module].bytes;
    const char *slash = strrchr(path, '/');
    snprintf(name, sizeof name, "%.100s+0x%" PRIx32, slash ? slash + 1 : path, zone->offset);
    return profile_add_text(profile, name, strlen(name));
}

static uint32_t add_code_zone(const struct reader *reader, struct profile_zone zone)
{
    struct profile *profile = reader->profile;
    uint32_t *index =
        index_map_slot(&profile->zones_by_code, (uint64_t)zone.module << 32 | zone.offset);
    if (!index || *index != NO_INDEX)
        return index ? *index : NO_INDEX;
    if (reader->reading.name_code)
        reader->reading.name_code(profile, &zone);
    if (zone.name != NO_INDEX && profile->texts.at[zone.name].length == 0)
        zone.name = name_by_offset(profile, &zone);
    return zone.name == NO_INDEX ? NO_INDEX : (*index = profile_add_zone(profile, zone));
}

uint32_t reader_zone(struct reader *reader, uint32_t offset)
{
    uint64_t key = UINT64_C(1) << 32 | offset;
    uint32_t index = index_map_get(&reader->known, key);
    if (offset == 0 || index != NO_INDEX)
        return index;
    const struct region_zone *record = reader_visit(reader, offset, sizeof *record);
    if (!record)
        return NO_INDEX;
    struct profile_zone zone = {.kind = READ_FIELD(record, kind),
                                .full_name = NO_INDEX,
                                .line = READ_FIELD(record, line),
                                .module = NO_INDEX};
    zone.name = reader_text(reader, READ_FIELD(record, name));
    zone.file = reader_text(reader, READ_FIELD(record, file));
    const struct region_code_zone *code =
        zone_kind_has_code(zone.kind) ? reader_peek(reader, offset, sizeof *code) : NULL;
    if (code) {
        zone.full_name = reader_text(reader, READ_FIELD(code, full_name));
        zone.module = reader_text(reader, READ_FIELD(code, module));
        zone.offset = READ_FIELD(code, offset);
    }
    const struct region_block_zone *block =
        zone.kind == ZONE_BLOCK ? reader_peek(reader, offset, sizeof *block) : NULL;
    if (block) {
        zone.guest_address = READ_FIELD(block, guest_address);
        zone.block = (struct block_facts){READ_FIELD(block, facts.code_size),
                                          READ_FIELD(block, facts.compilations),
                                          READ_FIELD(block, facts.is_retired)};
    }
    if (zone.kind >= ZONE_KINDS || zone.name == NO_INDEX ||
        (zone.kind == ZONE_CODE && zone.module == NO_INDEX))
        reader_fail(reader, READ_DAMAGED);
    if (reader->result != READ_OK)
        return NO_INDEX;
    return remember_index(reader, key,
                          zone.kind == ZONE_CODE ? add_code_zone(reader, zone)
                                                 : profile_add_zone(reader->profile, zone));
}

struct frame_decoder reader_numbers(struct reader *reader, const struct region_section *section,
                                    uint64_t skipped)
{
    uint32_t size = section ? READ_FIELD(section, size) : 0;
    if (section && size < skipped)
        reader_fail(reader, READ_DAMAGED);
    if (!section || !reader_peek(reader, (uint32_t)((const char *)section - reader->base), size))
        return (struct frame_decoder){NULL, NULL, 0};
    const uint8_t *bytes = (const uint8_t *)section;
    return (struct frame_decoder){bytes + skipped, bytes + size, 0};
}
