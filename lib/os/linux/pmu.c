/* Linux: finding the PMU, and having the kernel count one thread's cycles. */
#include "os/pmu.h"

#if defined(__linux__)

#include "os/linux/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define EVENT_SOURCES "/sys/bus/event_source/devices"

/* The start of the kernel's struct perf_event_attr: musl comes without the kernel's headers. */
struct pmu_request {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t sampling[3];
    uint64_t switches;
    uint64_t wakeup;
    uint64_t config1;
    uint64_t config2;
};

#if __has_include(<linux/perf_event.h>)
#include <linux/perf_event.h>

#define LIES_AS_IN_KERNEL(own, kernels)                                                            \
    (offsetof(struct pmu_page, own) == offsetof(struct perf_event_mmap_page, kernels))

__extension__ _Static_assert(LIES_AS_IN_KERNEL(changes, lock) &&
                                 LIES_AS_IN_KERNEL(counter, index) &&
                                 LIES_AS_IN_KERNEL(offset, offset) &&
                                 LIES_AS_IN_KERNEL(abilities, capabilities) &&
                                 LIES_AS_IN_KERNEL(counter_bits, pmc_width),
                             "struct pmu_page must match the kernel's page");
__extension__ _Static_assert(sizeof(struct pmu_request) == PERF_ATTR_SIZE_VER1 &&
                                 offsetof(struct pmu_request, config1) ==
                                     offsetof(struct perf_event_attr, config1),
                             "struct pmu_request must match the kernel's attributes");
#endif

/* opendir would call malloc. */
struct event_source_entry {
    uint64_t inode_and_offset[2];
    uint16_t size;
    uint8_t type;
    char name[];
};

/* The list is such as "0-3,6". */
static bool lists_every_allowed_core(char *list)
{
    cpu_set_t unlisted;
    if (sched_getaffinity(0, sizeof unlisted, &unlisted) != 0)
        return false;
    for (; *list >= '0' && *list <= '9'; list += *list == ',') {
        unsigned long core = strtoul(list, &list, 10);
        unsigned long last = *list == '-' ? strtoul(list + 1, &list, 10) : core;
        for (; core <= last && core < CPU_SETSIZE; core++)
            CPU_CLR(core, &unlisted);
    }
    return CPU_COUNT(&unlisted) == 0;
}

static bool read_event_source(const char *name, const char *file, char *text, size_t size)
{
    char path[128];
    snprintf(path, sizeof path, EVENT_SOURCES "/%.64s/%s", name, file);
    return read_system_file(path, text, size) > 0;
}

/* Returns whether it is the PMU of some cores: only those have a file `cpus`. */
static bool survey_event_source(struct pmu_survey *survey, const char *name)
{
    char text[256];
    survey->has_arm_registers |= strncasecmp(name, "armv", 4) == 0 && name[4] >= '7';
    if (!read_event_source(name, "cpus", text, sizeof text))
        return false;
    if (lists_every_allowed_core(text) && read_event_source(name, "type", text, sizeof text))
        survey->event_source = (uint32_t)strtoul(text, NULL, 10);
    return true;
}

/* Every 32-bit Cortex-A has a PMU, even if the board's kernel has no driver for it. */
static bool is_32_bit_cortex_a(void)
{
    char text[1024];
    return sizeof(void *) == 4 && read_system_file("/proc/cpuinfo", text, sizeof text) > 0 &&
           strstr(text, "CPU implementer\t: 0x41") && strstr(text, "CPU part\t: 0xc0");
}

struct pmu_survey os_pmu_survey(void)
{
    struct pmu_survey survey = {.has_arm_registers = is_32_bit_cortex_a()};
    char entries[512] __attribute__((aligned(8)));
    uint32_t kinds_of_core = 0;
    int folder = open(EVENT_SOURCES, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return survey;
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size;) {
            uint16_t entry_size;
            memcpy(&entry_size, entries + at + offsetof(struct event_source_entry, size),
                   sizeof entry_size);
            kinds_of_core += survey_event_source(
                &survey, entries + at + offsetof(struct event_source_entry, name));
            at += entry_size;
        }
    }
    close(folder);
    survey.has_mixed_cores = kinds_of_core > 1 && survey.event_source == 0;
    if (kinds_of_core <= 1)
        survey.event_source = 0;
    return survey;
}

static int open_cycles_event(uint32_t event_source)
{
    /* Pinned, it never takes turns with other events. Users may count only their own code. */
    enum { PINNED = 1 << 2, WITHOUT_KERNEL = 1 << 5, WITHOUT_HYPERVISOR = 1 << 6 };
    enum { HARDWARE_EVENT = 0, CPU_CYCLES = 0, EVENT_CLOSES_ON_EXEC = 1 << 3 };
    struct pmu_request event = {.type = HARDWARE_EVENT,
                                .size = sizeof event,
                                .config = (uint64_t)event_source << 32 | CPU_CYCLES,
                                .switches = PINNED | WITHOUT_KERNEL | WITHOUT_HYPERVISOR};
#if defined(__aarch64__)
    /* Before Linux 6.6, ARM's driver refuses a PMU's type in `config`. But it has always taken that
     * type as the event's own, with the number that the architecture gives to cycles. */
    enum { ARM_CPU_CYCLES = 0x11 };
    if (event_source != 0) {
        event.type = event_source;
        event.config = ARM_CPU_CYCLES;
    }
    enum { WANTS_64_BITS = 1, WANTS_USER_ACCESS = 2 };
    event.config1 = WANTS_USER_ACCESS | WANTS_64_BITS;
    long wide =
        syscall(SYS_perf_event_open, &event, 0, -1, -1, (unsigned long)EVENT_CLOSES_ON_EXEC);
    if (wide >= 0)
        return (int)wide;
    event.config1 = WANTS_USER_ACCESS;
#endif
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1,
                        (unsigned long)EVENT_CLOSES_ON_EXEC);
}

enum pmu_refusal os_pmu_open(uint32_t event_source, const struct pmu_page **page)
{
    int descriptor = open_cycles_event(event_source);
    if (descriptor < 0)
        return errno == EACCES || errno == EPERM                      ? PMU_EVENTS_FORBIDDEN
               : errno == EMFILE || errno == ENFILE || errno == EBUSY ? PMU_BUSY
                                                                      : PMU_ABSENT;
    /* The mapping keeps the event alive. */
    void *mapped = mmap(NULL, (size_t)sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (mapped == MAP_FAILED)
        return PMU_BUSY;
    *page = mapped;
    return PMU_GRANTED;
}

void os_pmu_close(const struct pmu_page *page)
{
    munmap((void *)page, (size_t)sysconf(_SC_PAGESIZE));
}

bool os_holds_on_every_core(bool (*test)(void))
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return false;
    bool holds = true;
    for (size_t core = 0; holds && core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &allowed))
            continue;
        cpu_set_t only;
        CPU_ZERO(&only);
        CPU_SET(core, &only);
        holds = sched_setaffinity(0, sizeof only, &only) == 0 && test();
    }
    sched_setaffinity(0, sizeof allowed, &allowed);
    return holds;
}

uint32_t os_current_core(void)
{
    return (uint32_t)sched_getcpu();
}

uint32_t os_coarse_ms(void)
{
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint32_t)now.tv_sec * 1000 + (uint32_t)now.tv_nsec / 1000000;
}

#endif
