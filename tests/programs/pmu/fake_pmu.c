/* Plays the kernel and the CPU for the `cycles` clock: a file stands in for each event's page. */
#include "../scenario.h"

#include <lapse_jit.h>
#include <lapse_view.h>

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNTER_BITS 40
#define COUNTER_MASK ((UINT64_C(1) << COUNTER_BITS) - 1)

static __thread struct perf_event_mmap_page *page;
static __thread uint64_t hardware;
static __thread bool moves_at_next_reading;
static __thread unsigned os_clock_readings;
static int open_error;
static bool allows_reading = true;

/* As at a switch: the count so far goes into the offset, and another counter starts elsewhere. */
static void move_to_counter(uint32_t index)
{
    const int64_t new_start = -1000;
    int64_t counted = (int64_t)(hardware << (64 - COUNTER_BITS)) >> (64 - COUNTER_BITS);
    page->offset += (page->index ? counted : 0) - (index ? new_start : 0);
    page->index = index;
    page->lock += 2;
    hardware = (uint64_t)new_start;
}

uint64_t event_counter_read(uint32_t number)
{
    if (!page->cap_user_rdpmc || number + 1 != page->index)
        abort();
    if (moves_at_next_reading)
        move_to_counter(page->index + 1);
    moves_at_next_reading = false;
    return (hardware & COUNTER_MASK) | UINT64_C(0x5a) << 56;
}

static int open_fake_event(const struct perf_event_attr *event)
{
    errno = open_error;
    if (open_error || !event->exclude_kernel || (uint32_t)event->config != PERF_COUNT_HW_CPU_CYCLES)
        return -1;
    int descriptor = memfd_create("fake-event", 0);
    if (page)
        munmap(page, sizeof *page);
    if (ftruncate(descriptor, sizeof *page) != 0)
        abort();
    page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    page->cap_user_rdpmc = allows_reading;
    page->pmc_width = COUNTER_BITS;
    move_to_counter(1);
    return descriptor;
}

/* NOLINTBEGIN: the linker chooses these names, and the kernel takes six words from any call. */
long __real_syscall(long call_number, ...);
int __real_clock_gettime(clockid_t clock, struct timespec *time);

__attribute__((no_sanitize("address"))) long __wrap_syscall(long call_number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, call_number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (call_number == SYS_perf_event_open)
        return open_fake_event((const struct perf_event_attr *)words[0]);
    return __real_syscall(call_number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    os_clock_readings++;
    return __real_clock_gettime(clock, time);
}
/* NOLINTEND */

static void spend(uint64_t cycles)
{
    LAPSE_ZONE_BYTES("work", 64);
    hardware += cycles;
}

static void counts(char **arguments)
{
    LAPSE_BEGIN("outer");
    for (int i = 0; i < 100; i++) {
        spend(300);
        hardware += 7;
        moves_at_next_reading = i % 3 == 0;
    }
    LAPSE_END();
}

static void loses_its_counter(char **arguments)
{
    spend(100);
    move_to_counter(0);
    spend(5000);
    move_to_counter(2);
    spend(100);
}

static void switches(char **arguments)
{
    spend(1);
    lapse_clear();
    spend(20);
    lapse_set_recording(0);
    spend(300);
    lapse_set_recording(1);
    spend(4000);
}

static void reads_no_os_clock(char **arguments)
{
    spend(1);
    os_clock_readings = 0;
    for (int i = 0; i < 1000; i++)
        spend(100000000);
    printf("%u\n", os_clock_readings);
}

static void *work_in_thread(void *unused)
{
    spend(50);
    return NULL;
}

/* The library's mappings are the ones that cannot be written. */
static int count_event_pages(void)
{
    char line[512];
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "fake-event") && strstr(line, " r--s ");
    fclose(maps);
    return count;
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(0);
    close(descriptor);
    return descriptor;
}

static void threads(char **arguments)
{
    spend(50);
    int lowest = lowest_free_descriptor();
    for (int i = 0; i < 20; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_in_thread, NULL);
        pthread_join(thread, NULL);
    }
    printf("%d pages, %d new descriptors\n", count_event_pages(),
           lowest_free_descriptor() - lowest);
}

static void forks(char **arguments)
{
    spend(10);
    if (fork() == 0) {
        spend(200);
        _exit(0);
    }
    wait(NULL);
    spend(3000);
}

static void frames(char **arguments)
{
    for (int i = 0; i < 10; i++) {
        spend(2000);
        hardware += 500;
        LAPSE_FRAME();
    }
    lapse_view *view = lapse_view_open();
    lapse_view_update(view);
    printf("%s\n%s\n", lapse_view_unit(view), lapse_view_title(view));
    lapse_view_close(view);
}

static void switches_fibers(char **arguments)
{
    for (int i = 0; i < 5; i++) {
        lapse_fiber *fiber = lapse_fiber_create("job");
        spend(100);
        lapse_fiber_switch(fiber);
        spend(2000);
        lapse_fiber_switch(NULL);
        lapse_fiber_destroy(fiber);
        LAPSE_FRAME();
    }
    printf("%d pages\n", count_event_pages());
}

static void has_no_frames(char **arguments)
{
    spend(2000);
    lapse_view *view = lapse_view_open();
    lapse_view_update(view);
    say(lapse_view_title(view));
    lapse_view_close(view);
}

static void runs_blocks(char **arguments)
{
    lapse_block *blocks[] = {lapse_jit_register("even", 0x100, NULL, 0),
                             lapse_jit_register("odd", 0x200, NULL, 0)};
    for (unsigned i = 0; i < 100; i++) {
        lapse_jit_enter(blocks[i % 2]);
        hardware += 10 + i % 2;
    }
    lapse_jit_exit();
}

static void waits(char **arguments)
{
    LAPSE_ZONE("waiting");
    spend(1500);
    say("ready");
    getchar();
}

static void is_refused(char **arguments)
{
    open_error = (int)number(arguments[0]);
    allows_reading = false;
    spend(1);
}

static void supplies_a_clock(char **arguments)
{
    if (arguments[0])
        printf("%d\n", lapse_configure("LAPSE_UNIT", arguments[0]));
    lapse_use_clock(read_now, 4000000);
    LAPSE_ZONE_BYTES("guest", 64);
    now += 1500;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        SCENARIO(counts),          SCENARIO(loses_its_counter),
        SCENARIO(switches),        SCENARIO(reads_no_os_clock),
        SCENARIO(threads),         SCENARIO(forks),
        SCENARIO(frames),          SCENARIO(has_no_frames),
        SCENARIO(runs_blocks),     SCENARIO(switches_fibers),
        SCENARIO(waits),           SCENARIO(is_refused),
        SCENARIO(supplies_a_clock)};
    return RUN_SCENARIO(scenarios, argv);
}
