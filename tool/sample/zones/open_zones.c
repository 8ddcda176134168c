#include "sample/zones/open_zones.h"

#include "clock/clock.h"
#include "os/os.h"
#include "sample/paths.h"

bool open_zones_start(struct open_zones *zones, const char *folder,
                      uint32_t (*find_writer)(const struct region_header *header))
{
    zones->folder = (struct zone_folder){.listing = opendir(folder), .find_writer = find_writer};
    if (clock_counter_is_usable())
        clock_moment_from_outside(CLOCK_KIND_COUNTER, &zones->latest);
    zones->oldest = zones->older = zones->latest;
    return zones->folder.listing != NULL;
}

/* The OS's clock is steered, so its rate against the counter is taken from the last moments. */
static uint64_t counter_at(struct open_zones *zones, uint64_t time_ns)
{
    enum { LEAST_SPACING_NS = 20000000 };
    if (time_ns > zones->latest.os_ns)
        clock_moment_from_outside(CLOCK_KIND_COUNTER, &zones->latest);
    if (zones->latest.os_ns - zones->older.os_ns > LEAST_SPACING_NS) {
        zones->oldest = zones->older;
        zones->older = zones->latest;
    }
    double rate = (double)(zones->latest.ticks - zones->oldest.ticks) /
                  (double)larger_of(1, zones->latest.os_ns - zones->oldest.os_ns);
    return zones->latest.ticks -
           (uint64_t)(rate * (double)ticks_since(zones->latest.os_ns, time_ns));
}

static struct text text_at(struct live_region region, uint32_t offset)
{
    const struct region_text *text = live_region_at(region, offset, sizeof *text);
    uint32_t length = text ? load_relaxed(&text->length) : 0;
    return live_region_at(region, offset, sizeof *text + (uint64_t)length)
               ? (struct text){(const char *)(text + 1), length}
               : (struct text){NULL, 0};
}

/* NO_INDEX for a function that a compiler's hook opened, which the sample shows by itself. */
static uint32_t zone_of_step(struct builder *builder, struct live_region region, uint32_t offset)
{
    const struct region_step *step = LIVE_RECORD(region_step, region, offset);
    const struct region_tally *tally = LIVE_RECORD(region_tally, region, step->tally);
    const struct region_zone *record =
        tally ? live_region_at(region, tally->zone, sizeof *record) : NULL;
    const struct region_zone zone = record ? *record : (struct region_zone){.kind = ZONE_KINDS};
    const struct text name = text_at(region, zone.name);
    if (zone.kind >= ZONE_KINDS || zone_kind_has_code(zone.kind) || !name.bytes)
        return NO_INDEX;
    const struct region_block_zone *block =
        zone.kind == ZONE_BLOCK ? LIVE_RECORD(region_block_zone, region, tally->zone) : NULL;
    return builder_zone(
        builder, (struct profile_zone){.guest_address = block ? block->guest_address : 0,
                                       .kind = zone.kind,
                                       .name = builder_text(builder, name),
                                       .file = builder_text(builder, text_at(region, zone.file)),
                                       .full_name = NO_INDEX,
                                       .line = zone.line,
                                       .module = NO_INDEX});
}

/* The library has folded recursion already, so a step's chain is short however deep the stack. */
static uint32_t build_steps(struct open_zones *zones, struct live_region region, uint32_t row,
                            uint32_t offset)
{
    enum { LONGEST_CHAIN = 1 << 18 };
    uint32_t built = 0;
    zones->chain.count = 0;
    for (const struct region_step *step;
         (step = LIVE_RECORD(region_step, region, offset)) && step_from(step) != 0 &&
         zones->chain.count < LONGEST_CHAIN &&
         builder_has_memory(zones->builder, ARRAY_APPEND(zones->chain, offset));)
        offset = step_from(step);
    for (uint32_t i = zones->chain.count; i-- > 0;) {
        uint32_t zone = zone_of_step(zones->builder, region, zones->chain.at[i]);
        built = zone == NO_INDEX ? built : builder_step(zones->builder, row, built, zone, 0);
    }
    return built;
}

static struct built_path path_to(struct open_zones *zones, struct found_region *region,
                                 uint32_t row, struct innermost innermost)
{
    uint32_t *step = index_map_slot(&region->steps, (uint64_t)row << 32 | innermost.step);
    if (!builder_has_memory(zones->builder, step != NULL))
        return (struct built_path){row, 0};
    if (*step == NO_INDEX)
        *step = build_steps(zones, region->process.region, row, innermost.step);
    return (struct built_path){
        row, innermost.may_have_more ? paths_find_row(zones->builder, row, *step, UNKNOWN_ZONES_ROW)
                                     : *step};
}

static struct found_region *region_of(struct open_zones *zones, struct tracked_thread *thread,
                                      uint64_t time_ns)
{
    uint32_t pid = zones->tasks->processes.at[thread->process].pid;
    struct found_region *region = zone_folder_find(&zones->folder, pid, time_ns);
    if (region && thread->zones.tid != thread->tid) {
        bool is_in_container = live_region_header(region->process.region)->facts.pid != pid;
        thread->zones = (struct zoned_thread){
            pid, thread->tid, .inner_tid = is_in_container ? tasks_inner_tid(thread) : thread->tid};
    }
    return region;
}

struct built_path open_zones_at(struct open_zones *zones, struct tracked_thread *thread,
                                uint32_t row, struct region_moment moment)
{
    struct found_region *region = region_of(zones, thread, moment.os_ns);
    if (!region)
        return (struct built_path){row, 0};
    struct zoned_process *process = &region->process;
    const struct region_header *header = live_region_header(process->region);
    struct innermost innermost = {0, moment.os_ns >= header->start.os_ns};
    if (header->facts.clock == CLOCK_KIND_OS)
        innermost = zoned_process_at(process, &thread->zones, moment.os_ns);
    else if (header->facts.clock == CLOCK_KIND_COUNTER)
        innermost = zoned_process_at(process, &thread->zones,
                                     moment.ticks ? moment.ticks : counter_at(zones, moment.os_ns));
    return path_to(zones, region, row, innermost);
}

struct built_path open_zones_now(struct open_zones *zones, struct tracked_thread *thread,
                                 uint32_t row)
{
    struct found_region *region = region_of(zones, thread, os_now_ns());
    return region ? path_to(zones, region, row, zoned_process_now(&region->process, &thread->zones))
                  : (struct built_path){row, 0};
}

void open_zones_forget(struct open_zones *zones, uint32_t pid, uint64_t time_ns)
{
    zone_folder_forget(&zones->folder, pid, time_ns);
}

void open_zones_tend(struct open_zones *zones, uint64_t heard_up_to_ns)
{
    for (uint32_t i = zones->folder.regions.count; i-- > 0;)
        if (i < zones->folder.regions.count &&
            !tasks_find_process(zones->tasks, zones->folder.regions.at[i].pid))
            zone_folder_forget(&zones->folder, zones->folder.regions.at[i].pid, heard_up_to_ns);
}

void open_zones_free(struct open_zones *zones)
{
    zone_folder_close(&zones->folder);
    free(zones->chain.at);
}
