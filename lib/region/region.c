#include "region/region.h"

#include "os/sanitizer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { REGION_FIXED_SIZE = 4096 };

__extension__ _Static_assert(sizeof(struct region_header) <= REGION_LIVE_OFFSET &&
                                 REGION_LIVE_OFFSET + sizeof(struct region_live) <=
                                     REGION_FIXED_SIZE,
                             "the header and the live block share the first page");

/* The random part keeps a reused pid, or one from another host, from colliding. */
static bool name_region_file(struct region *region, const char *folder)
{
    char program[32];
    os_thread_name(program, sizeof program);
    for (char *letter = program; *letter; letter++)
        if (*letter <= ' ' || *letter == '/' || *letter == '.' || *letter == 0x7f)
            *letter = '_';
    int length = snprintf(region->path, OS_PATH_MAX, "%s/%s-%u-%08" PRIx32 ".lapse", folder,
                          program, os_pid(), (uint32_t)os_random());
    return length < OS_PATH_MAX &&
           snprintf(region->draft_path, OS_PATH_MAX, "%s~", region->path) < OS_PATH_MAX;
}

/* Near a limit, the host needs the room more than its profile does. */
static uint32_t share_of_limit(uint64_t limit, uint32_t wanted)
{
    enum { SHARES = 8 };
    return (uint32_t)smaller_of(wanted, larger_of(limit / SHARES, REGION_MIN_SIZE));
}

/* A forked child must cover its parent's mapping. Others ask for less until it fits. */
static int map_region(struct region *region, const char *path, uint32_t capacity)
{
    struct os_shared *shared = &region->shared;
    for (;;) {
        size_t size = shared->memory ? shared->size : capacity;
        region->capacity = (uint32_t)smaller_of(capacity, size);
        int error = os_create_shared(shared, path, size, region->capacity);
        /* After mlockall, a mapping past the limit on locked memory is EAGAIN. */
        if ((error != ENOMEM && error != EAGAIN) || shared->memory || capacity == REGION_MIN_SIZE)
            return error;
        capacity = share_of_limit(
            error == EAGAIN ? smaller_of(capacity, os_locked_memory_limit()) : capacity, capacity);
    }
}

static bool map_private_region(struct region *region, uint32_t capacity)
{
    struct os_shared *shared = &region->shared;
    if (shared->memory) {
        os_disown_memory(shared->memory, shared->size);
    } else {
        shared->memory = os_private_memory(capacity);
        shared->size = capacity;
    }
    region->capacity = (uint32_t)smaller_of(capacity, shared->size);
    return shared->memory != NULL;
}

static bool map_best_region(struct region *region, const char *folder, uint32_t wanted)
{
    uint32_t share = share_of_limit(os_address_space_limit(), wanted);
    uint32_t allowed = (uint32_t)smaller_of(share, os_file_size_limit());
    int error = EFBIG;
    int folder_error = error;
    if (allowed >= REGION_MIN_SIZE && folder[0])
        folder_error = name_region_file(region, folder)
                           ? map_region(region, region->draft_path, allowed)
                           : ENAMETOOLONG;
    /* A forked child still has its parent's region, whose reader would never hear of it. */
    if (folder[0] && folder_error != 0 && region->shared.memory)
        fetch_and_add(&region_header(region)->warnings[WARNING_CHILD_NOT_KEPT], 1);
    if (allowed >= REGION_MIN_SIZE)
        error = folder_error == 0 ? 0 : map_region(region, NULL, allowed);
    if (folder_error != 0)
        region->path[0] = '\0';
    if (error != 0 && !map_private_region(region, share)) {
        os_message("no memory for a profile (%s), so nothing is recorded; lower LAPSE_MEMORY",
                   os_error_text(error));
        return false;
    }
    if (folder[0] && folder_error != 0)
        os_message("cannot keep a profile in %s (%s), so it will end with the process; set "
                   "LAPSE_DIR to a folder with room that this user can write to",
                   folder, os_error_text(folder_error));
    else if (error != 0)
        os_message("cannot share the profile (%s), so only the program itself can read it",
                   os_error_text(error));
    else if (region->capacity < wanted)
        os_message("resource limits leave the profile %" PRIu32 "K, not %" PRIu32
                   "K; paths that do not fit will be counted in (overflow)",
                   region->capacity / 1024, wanted / 1024);
    return true;
}

bool region_create(struct region *region, const char *folder, uint32_t capacity)
{
    if (!map_best_region(region, folder, capacity))
        return false;
    region->out_of_pages = false;
    region->first_unbacked = region->capacity;
    struct region_header *header = region_header(region);
    header->version = REGION_VERSION;
    header->header_size = sizeof *header;
    header->size = region->capacity;
    header->live = REGION_LIVE_OFFSET;
    header->used = REGION_FIXED_SIZE;
    header->warnings[WARNING_NOT_KEPT] = folder[0] && !region->path[0];
    return true;
}

void region_publish(struct region *region)
{
    region_u64 magic;
    memcpy(&magic, REGION_MAGIC, sizeof magic);
    store_release((region_u64 *)region->shared.memory, magic);
    if (!region->path[0])
        return;
    int error = os_rename(region->draft_path, region->path);
    if (error != 0) {
        os_message("cannot create %s (%s), so the profile will end with the process", region->path,
                   os_error_text(error));
        os_remove(region->draft_path);
    }
}

struct region_copy region_copy_privately(const struct region *region)
{
    struct region_copy copy = {NULL, load_acquire(&region_header(region)->used)};
    copy.size = (size_t)smaller_of(copy.size, load_relaxed(&region->first_unbacked));
    copy.memory = os_private_memory(copy.size);
    if (copy.memory)
        copy_for_others(copy.memory, region->shared.memory, copy.size);
    return copy;
}

void region_discard_copy(struct region_copy *copy)
{
    if (copy->memory)
        os_release_memory(copy->memory, copy->size);
    copy->memory = NULL;
}

void region_replace_with_copy(struct region *region, struct region_copy *copy)
{
    os_disown_memory(region->shared.memory, region->shared.size);
    copy_for_others(region->shared.memory, copy->memory, copy->size);
    region_discard_copy(copy);
}

static bool fits_in_room(const struct region *region, uint64_t end, enum room room)
{
    return end + load_relaxed(&region->private_bytes) <= (uint64_t)region->capacity * room / 16;
}

bool region_has_room(const struct region *region, uint64_t size, enum room room)
{
    return !load_relaxed(&region->out_of_pages) &&
           fits_in_room(region, load_relaxed(&region_header(region)->used) + size, room);
}

uint32_t region_allocate(struct region *region, uint64_t size, enum room room)
{
    struct region_header *header = region_header(region);
    uint32_t offset = load_relaxed(&header->used);
    size = round_up_to(size, REGION_ALIGNMENT);
    do
        if (load_relaxed(&region->out_of_pages) || !fits_in_room(region, offset + size, room))
            return 0;
    while (!compare_and_swap(&header->used, &offset, (uint32_t)(offset + size)));
    if (os_back_memory(region->shared.memory + offset, (size_t)size))
        return offset;
    if (offset < load_relaxed(&region->first_unbacked))
        store_relaxed(&region->first_unbacked, offset);
    if (!__atomic_exchange_n(&region->out_of_pages, true, __ATOMIC_RELAXED))
        os_message("no room left for the profile%s%s, so new zones and paths are dropped",
                   region->path[0] ? " in " : "", region->path);
    return 0;
}

bool region_needs_chunk(const struct region_chunk *chunk, uint64_t size)
{
    return size <= REGION_CHUNK_SIZE / 4 &&
           chunk->next + round_up_to(size, sizeof(region_u64)) > chunk->end;
}

void region_give_chunk(struct region_chunk *chunk, uint32_t start)
{
    /* In this order it is never too large, should a signal handler jump out of here. */
    chunk->end = 0;
    signal_fence();
    chunk->next = start;
    signal_fence();
    chunk->end = start + REGION_CHUNK_SIZE;
}

uint32_t region_allocate_from(struct region *region, struct region_chunk *chunk, uint64_t size,
                              enum room room)
{
    size = round_up_to(size, sizeof(region_u64));
    if (!region_has_room(region, 0, room) && room != ROOM_FOR_ESSENTIALS)
        return 0;
    uint32_t start =
        region_needs_chunk(chunk, size) ? region_allocate(region, REGION_CHUNK_SIZE, room) : 0;
    if (start != 0)
        region_give_chunk(chunk, start);
    if (chunk->next + size > chunk->end)
        return region_allocate(region, size, room);
    /* Odd sizes come from the far end, so that the others stay aligned. */
    if (size % REGION_ALIGNMENT != 0)
        return chunk->end -= (uint32_t)size;
    chunk->next += (uint32_t)size;
    return chunk->next - (uint32_t)size;
}

void region_add_section(struct region *region, uint32_t offset, enum section_kind kind,
                        uint32_t size)
{
    struct region_section *section = REGION_AT(region_section, region->shared.memory, offset);
    uint32_t *first = &region_header(region)->first_section;
    *section = (struct region_section){.next = load_acquire(first), .kind = kind, .size = size};
    while (!compare_and_swap(first, &section->next, offset))
        continue;
}

void region_write_text(struct region_text *text, const char *bytes, size_t length)
{
    text->length = (uint32_t)length;
    copy_for_others(text + 1, bytes, length);
}
