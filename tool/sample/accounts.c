#include "sample/accounts.h"

#include "analysis/shares.h"
#include "os/linux/proc.h"
#include "os/os.h"
#include "sample/paths.h"

#include <stdlib.h>

/* Reads the number of clock ticks that comes after so many spaces. */
static uint64_t ticks_field_ns(const char *text, int spaces)
{
    while (text && spaces-- > 0)
        text = strchr(text + 1, ' ');
    return text ? strtoull(text, NULL, 10) * (NS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK)) : 0;
}

void account_look(struct thread_account *account, uint32_t pid, uint32_t tid)
{
    enum { USER_AFTER_NAME = 12, KERNEL_AFTER_NAME = 13 };
    char path[64];
    char text[512];
    snprintf(path, sizeof path, "/proc/%u/task/%u/stat", pid, tid);
    read_system_file(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    if (!name_end)
        return;
    struct cpu_time seen = {ticks_field_ns(name_end, USER_AFTER_NAME),
                            ticks_field_ns(name_end, KERNEL_AFTER_NAME)};
    /* Those are rounded down to 10 ms. Most kernels also give their sum, in ns. */
    snprintf(path, sizeof path, "/proc/%u/task/%u/schedstat", pid, tid);
    read_system_file(path, text, sizeof text);
    seen.user_ns += ticks_since(strtoull(text, NULL, 10), cpu_time_sum(seen));
    account->seen = seen;
}

uint64_t accounts_stolen_ns(void)
{
    enum { STOLEN_AFTER_LABEL = 7 };
    char text[256];
    size_t length = read_system_file("/proc/stat", text, sizeof text);
    return length > strlen("cpu ") ? ticks_field_ns(text + strlen("cpu "), STOLEN_AFTER_LABEL) : 0;
}

bool accounts_add(struct accounts *accounts, uint32_t row, const struct thread_account *account,
                  bool is_running)
{
    if (!ARRAY_FILL(accounts->rows, row + 1))
        return false;
    struct row_account *sum = &accounts->rows.at[row];
    uint64_t seen_ns = ticks_since(cpu_time_sum(account->seen), cpu_time_sum(account->before));
    uint64_t kernel_ns = ticks_since(account->seen.kernel_ns, account->before.kernel_ns);
    sum->sampled.user_ns += account->sampled.user_ns;
    sum->sampled.kernel_ns += account->sampled.kernel_ns;
    uint64_t used_ns = larger_of(account->told_ns > 0 ? account->told_ns : seen_ns,
                                 cpu_time_sum(account->sampled));
    sum->used_ns += used_ns;
    sum->sure_ns += larger_of(smaller_of(seen_ns, used_ns), cpu_time_sum(account->sampled));
    sum->kernel_ns += larger_of(kernel_ns, account->sampled.kernel_ns);
    sum->has_escaped |= account->has_escaped;
    if (is_running) {
        accounts->running.user_ns += ticks_since(seen_ns, kernel_ns);
        accounts->running.kernel_ns += kernel_ns;
    }
    return true;
}

bool accounts_copy(struct accounts *to, const struct accounts *from)
{
    *to = (struct accounts){.running = from->running};
    for (uint32_t i = 0; i < from->rows.count; i++)
        if (!ARRAY_APPEND(to->rows, from->rows.at[i]))
            return false;
    return true;
}

static uint64_t unsure_ns(const struct row_account *row)
{
    return row->used_ns - row->sure_ns;
}

/* The threads' clocks stop before a process has given back its memory, and when one escapes. */
static void add_time_that_clocks_missed(struct accounts *accounts, uint64_t ns)
{
    struct shares escaped = {ns, 0};
    struct shares all = {ns, 0};
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        escaped.weight += accounts->rows.at[i].has_escaped;
        all.weight += accounts->rows.at[i].used_ns + 1;
    }
    bool has_any_escaped = escaped.weight > 0;
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        struct row_account *row = &accounts->rows.at[i];
        row->used_ns += has_any_escaped ? take_share(&escaped, row->has_escaped)
                                        : take_share(&all, row->used_ns + 1);
    }
}

static void take_out_stolen_time(struct accounts *accounts, uint64_t ns)
{
    struct shares stolen = {0, 0};
    for (uint32_t i = 0; i < accounts->rows.count; i++)
        stolen.weight += unsure_ns(&accounts->rows.at[i]);
    stolen.amount = smaller_of(ns, stolen.weight);
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        struct row_account *row = &accounts->rows.at[i];
        row->used_ns -= smaller_of(take_share(&stolen, unsure_ns(row)), unsure_ns(row));
    }
}

/*
 * The kernel's account is the truth, but it lacks the children that nobody waited for. The threads'
 * clocks have those, but also run while a virtual machine is kept off its CPU.
 */
static void agree_on_total(struct accounts *accounts, uint64_t account_ns, uint64_t stolen_ns)
{
    /* The account also has lapse's own work between fork and exec, which is less than this. */
    enum { START_NS = 3000000 };
    uint64_t clocks_ns = 0;
    for (uint32_t i = 0; i < accounts->rows.count; i++)
        clocks_ns += accounts->rows.at[i].used_ns;
    if (account_ns > clocks_ns + START_NS)
        add_time_that_clocks_missed(accounts, account_ns - clocks_ns);
    else
        take_out_stolen_time(accounts, smaller_of(ticks_since(clocks_ns, account_ns), stolen_ns));
}

static uint64_t unexplained_ns(const struct row_account *row)
{
    return row->used_ns - row->sampled.user_ns - row->kernel_ns;
}

/*
 * What a thread spent in the kernel after the last look at it is known only as a sum over all. Each
 * gets a part by how much of its time is still unexplained, and never more than that.
 */
static void share_kernel_time(struct accounts *accounts, uint64_t kernel_ns)
{
    struct shares rest = {kernel_ns, 0};
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        struct row_account *row = &accounts->rows.at[i];
        row->kernel_ns = smaller_of(row->kernel_ns, row->used_ns - row->sampled.user_ns);
        rest.amount = ticks_since(rest.amount, row->kernel_ns);
        rest.weight += unexplained_ns(row);
    }
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        struct row_account *row = &accounts->rows.at[i];
        row->kernel_ns += smaller_of(take_share(&rest, unexplained_ns(row)), unexplained_ns(row));
    }
}

void accounts_charge(struct accounts *accounts, struct cpu_time waited, uint64_t stolen_ns,
                     struct builder *builder)
{
    /* Every thread ends between two samples. A row for so little would say nothing. */
    enum { LEAST_PART = 200 };
    agree_on_total(accounts, cpu_time_sum(waited) + cpu_time_sum(accounts->running), stolen_ns);
    share_kernel_time(accounts, waited.kernel_ns + accounts->running.kernel_ns);
    for (uint32_t i = 0; i < accounts->rows.count; i++) {
        const struct row_account *row = &accounts->rows.at[i];
        uint64_t kernel_ns = row->kernel_ns - row->sampled.kernel_ns;
        if (kernel_ns > row->used_ns / LEAST_PART)
            paths_charge_row(builder, i, 0, KERNEL_ROW, kernel_ns);
        if (unexplained_ns(row) > row->used_ns / LEAST_PART)
            paths_charge_row(builder, i, 0, UNSAMPLED_ROW, unexplained_ns(row));
    }
}
