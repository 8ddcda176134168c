/*
 * libgcc asks _dl_find_object for the unwind information of each address. For one in a stub, that
 * is written here when it is asked for.
 */
#include "count/unwinding.h"

#include "agent/system.h"
#include "count/binaries.h"
#include "count/exports.h"

#include <string.h>

/* The start of glibc's struct dl_find_object. */
struct found_object {
    uint64_t flags;
    uint64_t start, end;
    const struct link_map *entry;
    const void *frames_header;
};

enum { RULES_SIZE = 16, STACK_POINTER = 7, RETURN_ADDRESS = 16 };

/* An .eh_frame_hdr with no table, and then an .eh_frame for one instruction. */
struct frames {
    uint8_t version, encodings[3];
    int32_t distance_to_common;
    struct {
        uint32_t length, id;
        uint8_t version, augmentation, code_factor, data_factor, return_register, padding[3];
    } common;
    struct {
        uint32_t length, distance_from_common;
        uint64_t start, size;
        uint8_t rules[RULES_SIZE];
    } entry;
    uint32_t end;
};

static int (*find_in_libc)(void *address, struct found_object *found);

void unwinding_start(const struct link_map *first)
{
    find_in_libc =
        (__typeof__(find_in_libc))(uintptr_t)exports_find_in_libc(first, "_dl_find_object").code;
}

static void write_frames(struct frames *frames, uint64_t address, uint64_t original)
{
    enum { OWN_DISTANCE = 0x1b, OMITTED = 0xff, MINUS_8 = 0x78 };
    enum { DEFINE_BASE = 0x0c, SAVED_AT = 0x80, VALUE_IS = 0x16, CONSTANT = 0x0e };
    static const uint8_t as_at_start[] = {DEFINE_BASE, STACK_POINTER, 8, SAVED_AT | RETURN_ADDRESS,
                                          1};
    /* A frame of no size, as if the instruction's true place had called it. */
    static const uint8_t as_if_called[] = {DEFINE_BASE, STACK_POINTER, 0, VALUE_IS, RETURN_ADDRESS,
                                           9,           CONSTANT};
    uint64_t return_address = original + 1;
    *frames = (struct frames){
        1,
        {OWN_DISTANCE, OMITTED, OMITTED},
        sizeof frames->distance_to_common,
        {sizeof frames->common - sizeof(uint32_t), 0, 1, '\0', 1, MINUS_8, RETURN_ADDRESS, {0}},
        {sizeof frames->entry - sizeof(uint32_t),
         sizeof frames->common + sizeof(uint32_t),
         address,
         1,
         {0}},
        0};
    if (original == 0) {
        memcpy(frames->entry.rules, as_at_start, sizeof as_at_start);
    } else {
        memcpy(frames->entry.rules, as_if_called, sizeof as_if_called);
        memcpy(frames->entry.rules + sizeof as_if_called, &return_address, sizeof return_address);
    }
}

WRAPPER int find_object(void *address, struct found_object *found) __asm__("_dl_find_object");

int find_object(void *address, struct found_object *found)
{
    /* The unwinder is done with one within microseconds. */
    static struct frames recent[256];
    static uint32_t written;
    uint64_t original;
    if (!binaries_find_origin((uintptr_t)address, &original))
        return find_in_libc ? find_in_libc(address, found) : -1;
    struct frames *frames = &recent[fetch_and_add(&written, 1) % COUNT_OF(recent)];
    write_frames(frames, (uintptr_t)address, original);
    *found = (struct found_object){0, (uintptr_t)address, (uintptr_t)address + 1, NULL, frames};
    return 0;
}
