#include "record/names/names.h"

#include "os/sanitizer.h"
#include "record/names/signature.h"
#include "record/state/room.h"

#include <string.h>

enum { KEY_VERSION_BITS = 3 };

struct name_query {
    uint32_t kind;
    const char *text;
    size_t length;
    struct name *file;
    uint32_t line;
    uint32_t key; /* 0 for the next that is free */
    uint64_t guest_address;
    uint64_t function;
};

static bool has_whole_record(uint32_t kind)
{
    return kind == ZONE_BLOCK || kind == NAME_OF_PLACE;
}

/* A given name is one zone wherever it stands. A function is told apart by its place. */
static bool name_matches(const struct name *name, const struct name_query *query)
{
    if (query->kind == ZONE_CODE)
        return name->key == query->key;
    return name->kind == query->kind && name->length == query->length &&
           (!has_whole_record(query->kind) ||
            (name->guest_address == query->guest_address && name->function == query->function)) &&
           (query->kind != ZONE_FUNCTION || name->file == query->file) &&
           ((query->kind != NAME_OF_PLACE && query->kind != ZONE_FUNCTION) ||
            name->line == query->line) &&
           memcmp(name->text, query->text, query->length) == 0;
}

static uint64_t hash_name(const struct name_query *query)
{
    if (query->kind == ZONE_CODE)
        return hash_bytes(query->key, "", 0);
    uint64_t seed = query->kind == NAME_OF_PLACE ? (uint64_t)query->line << 8
                    : query->kind == ZONE_FUNCTION && query->file
                        ? (uint64_t)query->file->hash << 32 | query->line
                        : query->guest_address * 0x9e3779b97f4a7c15u;
    return hash_bytes(seed, query->text, query->length);
}

static struct name *make_name(struct anchor *anchor, const struct name_query *query, uint64_t hash,
                              enum room room)
{
    size_t left_out = has_whole_record(query->kind) ? 0 : offsetof(struct name, branches) / 8 * 8;
    char *start = room_allocate_private(
        anchor, offsetof(struct name, text) - left_out + query->length + 1, room);
    if (!start)
        return NULL;
    struct name *name = (struct name *)(start - left_out);
    if (has_whole_record(query->kind)) {
        name->guest_address = query->guest_address;
        name->function = query->function;
    }
    name->hash = (uint32_t)hash;
    name->file = query->file;
    name->kind = (uint8_t)query->kind;
    name->line = query->line;
    name->key = query->key ? query->key
                           : (fetch_and_add(&anchor->name_count, 1) + 1) << KEY_VERSION_BITS |
                                 ANCHOR_VERSION % (1u << KEY_VERSION_BITS);
    name->length = (uint16_t)query->length;
    copy_for_others(name->text, query->text, query->length);
    return name;
}

static struct name *intern_name(struct anchor *anchor, struct name_query query, enum room room)
{
    query.length = (size_t)smaller_of(query.length, REGION_TEXT_MAX);
    uint64_t hash = hash_name(&query);
    struct name *made = NULL;
    struct name **slot = &anchor->names;
    for (uint64_t route = hash;; route <<= 2) {
        struct name *name = load_acquire(slot);
        if (!name) {
            made = made ? made : make_name(anchor, &query, hash, room);
            if (!made || compare_and_swap(slot, &name, made))
                return made;
        }
        if (name->hash == (uint32_t)hash && name_matches(name, &query))
            return name;
        slot = &name->branches[route >> 62];
    }
}

bool names_init(struct anchor *anchor)
{
    struct name_query query = {.kind = ZONE_BUILT_IN,
                               .text = REGION_OVERFLOW_NAME,
                               .length = strlen(REGION_OVERFLOW_NAME)};
    store_release(&anchor->overflow, intern_name(anchor, query, ROOM_FOR_ESSENTIALS));
    return anchor->overflow != NULL;
}

struct name *names_place(struct anchor *anchor, const char *file, uint32_t line)
{
    if (!file)
        return NULL;
    struct name_query query = {
        .kind = NAME_OF_PLACE, .text = file, .length = strlen(file), .line = line};
    return intern_name(anchor, query, ROOM_FOR_ZONES);
}

struct name *names_module(struct anchor *anchor, const char *text, size_t length)
{
    return intern_name(anchor,
                       (struct name_query){.kind = NAME_OF_PLACE, .text = text, .length = length},
                       ROOM_FOR_ZONES);
}

struct name *names_zone_of_code(struct anchor *anchor, struct name *module, uint32_t offset,
                                uint32_t key, const char *text)
{
    struct name_query query = {.kind = ZONE_CODE,
                               .text = text,
                               .length = strlen(text),
                               .file = module,
                               .line = offset,
                               .key = key};
    struct name *zone = intern_name(anchor, query, ROOM_FOR_ZONES);
    return zone ? zone : anchor->overflow;
}

struct name *names_zone_of_block(struct anchor *anchor, const char *text, uint64_t guest_address)
{
    struct name_query query = {
        .kind = ZONE_BLOCK, .text = text, .length = strlen(text), .guest_address = guest_address};
    struct name *zone = intern_name(anchor, query, ROOM_FOR_PATHS);
    return zone ? zone : anchor->overflow;
}

static bool is_our_name(const struct name *name)
{
    return name &&
           name->key % (1u << KEY_VERSION_BITS) == ANCHOR_VERSION % (1u << KEY_VERSION_BITS);
}

uint64_t names_function_hash(const char *file, const char *function)
{
    return function ? hash_bytes(hash_bytes(0, file, strlen(file)), function, strlen(function)) : 0;
}

struct name *names_place_of_site(struct anchor *anchor, lapse_site *site)
{
    if (created_zone_of_site(site))
        return NULL;
    struct name *place = load_acquire(&site->place);
    if (is_our_name(place))
        return place;
    if (!site->file)
        return NULL;
    const char *function = site->size > offsetof(lapse_site, function) ? site->function : NULL;
    struct name_query query = {.kind = NAME_OF_PLACE,
                               .text = site->file,
                               .length = strlen(site->file),
                               .line = site->line,
                               .function = names_function_hash(site->file, function)};
    place = intern_name(anchor, query, ROOM_FOR_ZONES);
    if (place) {
        struct name *file = load_acquire(&place->file);
        compare_and_swap(&place->file, &file, names_place(anchor, site->file, 0));
        store_relaxed(&place->takes_any_name, site->name == NULL);
        store_release(&site->place, (void *)place);
    }
    return place;
}

/* A constant that a macro takes for a name may be NULL. */
static const char *text_of_site(const lapse_site *site)
{
    return site->name ? site->name : "";
}

struct name *names_zone_of_site(struct anchor *anchor, lapse_site *site)
{
    struct name *zone = created_zone_of_site(site);
    zone = zone ? zone : load_acquire(&site->zone);
    if (!is_our_name(zone)) {
        uint32_t flags = load_relaxed(&site->flags);
        struct name_query query = {.kind =
                                       flags & LAPSE_SITE_FUNCTION_ ? ZONE_FUNCTION : ZONE_NAMED,
                                   .text = text_of_site(site),
                                   .length = strlen(text_of_site(site)),
                                   .file = names_place(anchor, site->file, 0),
                                   .line = site->line};
        if (flags & LAPSE_SITE_SIGNATURE_)
            signature_shorten(&query.text, &query.length);
        zone = intern_name(anchor, query, ROOM_FOR_ZONES);
        zone = zone ? zone : anchor->overflow;
        store_release(&site->zone, (void *)zone);
        store_release(&site->key, zone->key);
    }
    return zone;
}

struct name *names_counter(struct anchor *anchor, const char *text)
{
    struct name_query query = {.kind = NAME_OF_COUNTER, .text = text, .length = strlen(text)};
    return intern_name(anchor, query, ROOM_FOR_ZONES);
}

struct name *names_counter_of_site(struct anchor *anchor, lapse_site *site)
{
    struct name *counter = load_acquire(&site->zone);
    if (!is_our_name(counter)) {
        counter = names_counter(anchor, text_of_site(site));
        store_release(&site->zone, (void *)counter);
    }
    return counter;
}

struct name *names_zone_at_run_time(struct anchor *anchor, const lapse_site *site, const char *text,
                                    size_t length)
{
    const struct name *place = site ? load_acquire(&site->place) : NULL;
    struct name_query query = {.kind = ZONE_NAMED,
                               .text = text ? text : "",
                               .length = text ? length : 0,
                               .file = place ? load_acquire(&place->file) : NULL,
                               .line = place ? place->line : 0};
    struct name *zone = intern_name(anchor, query, ROOM_FOR_NAMES);
    return zone ? zone : anchor->overflow;
}

struct name *names_created_zone(struct anchor *anchor, const char *text, size_t length)
{
    struct name_query query = {
        .kind = ZONE_NAMED, .text = text ? text : "", .length = text ? length : 0};
    struct name *zone = intern_name(anchor, query, ROOM_FOR_PATHS);
    return zone ? zone : anchor->overflow;
}

static void write_block_facts(struct anchor *anchor, const struct name *block, uint32_t offset)
{
    struct block_facts *facts =
        &REGION_AT(region_block_zone, anchor->region.shared.memory, offset)->facts;
    store_relaxed(&facts->code_size, load_relaxed(&block->block.code_size));
    store_relaxed(&facts->compilations, load_relaxed(&block->block.compilations));
    store_relaxed(&facts->is_retired, load_relaxed(&block->block.is_retired));
}

void names_publish_block(struct anchor *anchor, struct name *block)
{
    uint64_t copy = load_acquire(&block->copy);
    if (anchor_has_profile(anchor) && copy >> 32 == anchor->unforked->generation)
        write_block_facts(anchor, block, (uint32_t)copy);
}

static uint32_t copy_name(struct anchor *anchor, struct region_chunk *chunk,
                          const struct name *name, uint32_t file, enum room room)
{
    char *base = anchor->region.shared.memory;
    uint32_t before_text = name->kind == NAME_OF_PLACE ? 0
                           : name->kind == ZONE_CODE   ? sizeof(struct region_code_zone)
                           : name->kind == ZONE_BLOCK  ? sizeof(struct region_block_zone)
                                                       : sizeof(struct region_zone);
    uint32_t offset =
        room_allocate(anchor, chunk, before_text + sizeof(struct region_text) + name->length, room);
    if (offset == 0)
        return 0;
    region_write_text(REGION_AT(region_text, base, offset + before_text), name->text, name->length);
    if (name->kind == ZONE_CODE)
        *REGION_AT(region_code_zone, base, offset) = (struct region_code_zone){
            .zone = {ZONE_CODE, offset + before_text, 0, 0}, .module = file, .offset = name->line};
    else if (before_text > 0)
        *REGION_AT(region_zone, base, offset) =
            (struct region_zone){name->kind, offset + before_text, file, name->line};
    if (name->kind == ZONE_BLOCK) {
        REGION_AT(region_block_zone, base, offset)->guest_address = name->guest_address;
        write_block_facts(anchor, name, offset);
    }
    return offset;
}

/* Two threads may both copy a name; a reader takes equal zones for one. */
uint32_t names_copy_to_region(struct anchor *anchor, struct region_chunk *chunk, struct name *name,
                              enum room room)
{
    uint64_t generation = anchor->unforked->generation;
    uint64_t copy = load_acquire(&name->copy);
    if (copy >> 32 == generation)
        return (uint32_t)copy;
    uint32_t file = 0;
    if (name->kind != NAME_OF_PLACE && name->file) {
        file = names_copy_to_region(anchor, chunk, name->file, room);
        if (file == 0)
            return 0;
    }
    uint32_t offset = copy_name(anchor, chunk, name, file, room);
    if (offset != 0)
        store_release(&name->copy, generation << 32 | offset);
    return offset;
}
