/* lapse doctor: says what works on this machine, and how to get what does not. */
#include "clock/clock.h"
#include "commands/commands.h"
#include "os/os.h"
#include "record/settings/settings.h"
#include "run/program.h"
#include "text/quantity.h"
#include "view/pmu_advice.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

struct clock_trial {
    struct clock clock;
    struct cycles cycles;
    double cost_ns;
    uint64_t smallest_step; /* 0 if it never moved */
    double ticks_per_ns;
};

static uint64_t read_trial_clock(struct clock_trial *trial)
{
    uint64_t cycles = 0;
    if (trial->clock.kind != CLOCK_KIND_CYCLES)
        return clock_read(&trial->clock);
    cycles_read(&trial->cycles, &cycles);
    return cycles;
}

/* The quickest batch is the one that nothing interrupted. */
static void measure_clock(struct clock_trial *trial)
{
    enum { BATCHES = 16, READINGS = 1000 };
    struct region_moment start = clock_moment(&trial->clock);
    uint64_t best_ns = UINT64_MAX;
    uint64_t smallest_less_one = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t start_ns = os_now_ns();
        uint64_t previous = read_trial_clock(trial);
        for (int i = 1; i < READINGS; i++) {
            uint64_t now = read_trial_clock(trial);
            smallest_less_one = smaller_of(smallest_less_one, now - previous - 1);
            previous = now;
        }
        best_ns = smaller_of(best_ns, os_now_ns() - start_ns);
    }
    struct region_moment end = clock_moment(&trial->clock);
    trial->cost_ns = (double)best_ns / READINGS;
    trial->smallest_step = smallest_less_one + 1;
    trial->ticks_per_ns =
        (double)(end.ticks - start.ticks) / (double)larger_of(1, end.os_ns - start.os_ns);
}

static struct quantity resolution_of(const struct clock_trial *trial)
{
    if (trial->clock.kind == CLOCK_KIND_TICK)
        return quantity_time(TICK_PERIOD_NS);
    if (trial->smallest_step == 0 || trial->ticks_per_ns <= 0)
        return (struct quantity){"unknown"};
    if (trial->clock.kind == CLOCK_KIND_CYCLES)
        return quantity_with_unit((double)trial->smallest_step, "cycles");
    return quantity_time((double)trial->smallest_step / trial->ticks_per_ns);
}

static void print_right_aligned(const char *text, int width)
{
    printf("  %*s%s", (int)ticks_since((uint64_t)width, (uint64_t)quantity_width(text)), "", text);
}

static void check_clock(enum clock_kind kind)
{
    region_u64 tick_ns = 0;
    struct clock_trial trial = {.clock = {.kind = kind, .tick_ns = &tick_ns}};
    enum clock_kind used = clock_obtainable(&trial.clock, kind, clock_counter_is_usable());
    printf("  %-10s  %s", clock_kind_name(kind), used == kind ? "yes      " : "no       ");
    if (used != kind) {
        struct pmu_advice advice = pmu_advice_for(trial.clock.cycles.refusal);
        if (kind == CLOCK_KIND_COUNTER)
            advice = (struct pmu_advice){
                "the counter is locked, or the kernel does not trust it",
                "`dmesg | grep clocksource` may say why. LAPSE_CLOCK=tick needs no counter."};
        printf("  %s, so %s is used\n    fix: %s\n", advice.cause, clock_kind_name(used),
               advice.fix);
        return;
    }
    if (kind == CLOCK_KIND_CYCLES)
        cycles_open(&trial.cycles, &trial.clock.cycles);
    measure_clock(&trial);
    cycles_close(&trial.cycles);
    print_right_aligned(quantity_time(trial.cost_ns).text, 12);
    print_right_aligned(resolution_of(&trial).text, 12);
    putchar('\n');
}

static void check_helpers(void)
{
    static const struct {
        const char *name;
        const char *use;
        const char *package;
    } helpers[] = {
        {"cc", "lapse cc", "gcc"},
        {"dot", "pictures from graph and hotspots", "graphviz"},
        {"objdump", "machine code in annotate", "binutils"},
        {"valgrind", "--engine callgrind", "valgrind"},
    };
    printf("\n  %-10s  %-9s  %s\n", "program", "available", "for");
    for (size_t i = 0; i < COUNT_OF(helpers); i++) {
        char path[PATH_MAX];
        bool is_found = program_find(helpers[i].name, path);
        printf("  %-10s  %-9s  %s\n", helpers[i].name, is_found ? "yes" : "no", helpers[i].use);
        if (!is_found)
            printf("    fix: Install the package %s, or add its folder to PATH.\n",
                   helpers[i].package);
    }
}

static bool may_open_events(void)
{
    const struct pmu_page *page = NULL;
    enum pmu_refusal refusal = os_pmu_open(0, &page);
    if (refusal == PMU_GRANTED)
        os_pmu_close(page);
    return refusal != PMU_EVENTS_FORBIDDEN;
}

struct permission {
    const char *name;
    bool is_granted;
    const char *use;
    const char *fix;
};

static void print_permissions(const char *heading, const struct permission *permissions,
                              size_t count)
{
    printf("\n  %-10s  %-9s  %s\n", heading, "available", "for");
    for (size_t i = 0; i < count; i++) {
        printf("  %-10s  %-9s  %s\n", permissions[i].name, permissions[i].is_granted ? "yes" : "no",
               permissions[i].use);
        if (!permissions[i].is_granted)
            printf("    fix: %s\n", permissions[i].fix);
    }
}

static void check_permissions(void)
{
    const struct permission permissions[] = {
        {"/proc", access("/proc/self/fd", R_OK) == 0, "ps, top, ctl and save",
         "Mount it, or set LAPSE_DIR and read the files there."},
        {"/dev/shm", access("/dev/shm", W_OK | X_OK) == 0,
         "keeping the profiles of `lapse run` off the disk",
         "Mount a tmpfs there that you may write to."},
        {"file size", os_file_size_limit() >= DEFAULT_MEMORY, "a profile of the default size",
         "Raise `ulimit -f`."},
        {"perf", may_open_events(), "the cycles clock, where there is a PMU",
         pmu_advice_for(PMU_EVENTS_FORBIDDEN).fix},
    };
    print_permissions("permission", permissions, COUNT_OF(permissions));
}

static bool may_sample(bool with_kernel)
{
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .disabled = 1,
                                    .exclude_kernel = !with_kernel,
                                    .exclude_hv = 1};
    int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor >= 0 && close(descriptor) == 0;
}

static void check_sampling(void)
{
    bool has_events = may_sample(false);
    const struct permission ways[] = {
        {"events", has_events, "sampling any program by perf_event_open, at any --rate",
         "Run `sysctl kernel.perf_event_paranoid=2`. Docker also needs `--cap-add PERFMON`."},
        {"kernel", may_sample(true), "showing which functions the time in (kernel) comes from",
         "Be root with CAP_PERFMON, or run `sysctl kernel.perf_event_paranoid=1`."},
        {"attaching", has_events, "sampling a running process of yours in top, report and save",
         "Allow events as above, or start the program with `lapse run`."},
    };
    print_permissions("sampling", ways, COUNT_OF(ways));
    puts(has_events ? "\nPrograms are sampled by perf_event_open."
                    : "\nPrograms are sampled by a timer's signal, at the kernel's tick. That "
                      "misses static programs.");
}

static bool examine_machine(struct invocation *invocation, struct error *error)
{
    static const enum clock_kind clocks[] = {CLOCK_KIND_COUNTER, CLOCK_KIND_TICK, CLOCK_KIND_OS,
                                             CLOCK_KIND_CPU, CLOCK_KIND_CYCLES};
    (void)invocation;
    (void)error;
    printf("  %-10s  %-9s  %12s  %12s\n", "clock", "available", "cost", "resolution");
    for (size_t i = 0; i < COUNT_OF(clocks); i++)
        check_clock(clocks[i]);
    check_helpers();
    check_permissions();
    check_sampling();
    return true;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Check this machine's clocks, helper programs, permissions and sampling",
    .details = "A clock's cost is that of one reading, and its resolution is the smallest step "
               "seen\nbetween two readings.",
    .run = examine_machine,
};
