/* The public functions for JITs. A lapse_block is a struct name. */
#include "arch/probes.h"
#include "lapse_jit.h"
#include "os/perf_map.h"
#include "record/events/hot_blocks.h"
#include "record/events/zones.h"
#include "record/process/joining.h"
#include "text/safe_text.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum perf_map_state { PERF_MAP_UNDECIDED, PERF_MAP_OFF, PERF_MAP_ON };

static uint32_t perf_map_state;

static bool wants_perf_map(void)
{
    uint32_t state = load_relaxed(&perf_map_state);
    if (state == PERF_MAP_UNDECIDED) {
        const char *value = os_environment("LAPSE_PERF_MAP");
        bool is_on = false;
        if (value && value[0] && !settings_parse_switch(value, &is_on))
            os_message("LAPSE_PERF_MAP cannot be '%.40s', so it is ignored; use 0 or 1", value);
        compare_and_swap(&perf_map_state, &state, is_on ? PERF_MAP_ON : PERF_MAP_OFF);
    }
    return load_relaxed(&perf_map_state) == PERF_MAP_ON;
}

static void list_in_perf_map(const struct anchor *anchor, const struct name *block,
                             const void *code, size_t size)
{
    char name[256];
    char line[sizeof name + 48];
    safe_text_into(name, sizeof name, (struct text){block->text, block->length}, KEEP_NO_CONTROLS);
    snprintf(line, sizeof line, "%" PRIxPTR " %" PRIxPTR " %s\n", (uintptr_t)code, (uintptr_t)size,
             name);
    int error = os_add_to_perf_map(line, os_wall_ns() - (os_now_ns() - anchor->loaded_ns));
    if (error != 0 &&
        __atomic_exchange_n(&perf_map_state, PERF_MAP_OFF, __ATOMIC_RELAXED) == PERF_MAP_ON)
        os_message("cannot write perf-%u.map (%s), so perf will not name this process's blocks",
                   os_pid(), os_error_text(error));
}

void lapse_jit_write_perf_map(void)
{
    store_relaxed(&perf_map_state, PERF_MAP_ON);
}

void lapse_jit_set_code(lapse_block *handle, const void *code, size_t size)
{
    struct name *block = (struct name *)handle;
    if (!block || block->kind != ZONE_BLOCK)
        return;
    int host_errno = errno;
    store_relaxed(&block->block.code_size, (uint32_t)smaller_of(size, UINT32_MAX));
    store_relaxed(&block->block.is_retired, false);
    names_publish_block(anchor_get(), block);
    if (size > 0 && wants_perf_map())
        list_in_perf_map(anchor_get(), block, code, size);
    errno = host_errno;
}

lapse_block *lapse_jit_register(const char *name, uint64_t guest_address, const void *code,
                                size_t size)
{
    char address[32];
    int host_errno = errno;
    struct anchor *anchor = anchor_get();
    if (!name)
        snprintf(address, sizeof address, "block 0x%" PRIx64, guest_address);
    struct name *block =
        anchor ? names_zone_of_block(anchor, name ? name : address, guest_address) : NULL;
    if (block && block->kind == ZONE_BLOCK)
        fetch_and_add(&block->block.compilations, 1);
    lapse_jit_set_code((lapse_block *)block, code, size);
    errno = host_errno;
    return (lapse_block *)block;
}

void lapse_jit_retire(lapse_block *handle)
{
    struct name *block = (struct name *)handle;
    if (!block || block->kind != ZONE_BLOCK)
        return;
    store_relaxed(&block->block.is_retired, true);
    names_publish_block(anchor_get(), block);
}

size_t lapse_jit_emit_enter(void *to, size_t room, lapse_block *block)
{
    unsigned char probe[LAPSE_JIT_PROBE_MAX];
    size_t size = probe_write(probe, (struct name *)block);
    if (size == 0 || size > room)
        return 0;
    memcpy(to, probe, size);
    return size;
}

size_t lapse_jit_emit_exit(void *to, size_t room)
{
    return lapse_jit_emit_enter(to, room, NULL);
}

static ALWAYS_INLINE void switch_block(struct name *block, uintptr_t stack_pointer)
{
    struct recorder *recorder = this_recorder;
    if (!hot_start(recorder, stack_pointer) ||
        !hot_finish(recorder, hot_switch_block(recorder, block, stack_pointer)))
        event_switch_block(block, stack_pointer);
}

HOT_FUNCTION void lapse_jit_enter(lapse_block *block)
{
    switch_block((struct name *)block, CALLER_STACK());
}

HOT_FUNCTION void lapse_jit_exit(void)
{
    switch_block(NULL, CALLER_STACK());
}

#if HAS_PROBES
void lapse_probe_switch(struct name *block, uintptr_t stack_pointer)
{
    switch_block(block, stack_pointer);
}
#endif
