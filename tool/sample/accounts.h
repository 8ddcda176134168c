/*
 * Compares the CPU time that samples stand for with the kernel's own account, and gives what they
 * lack to the rows (kernel) and (unsampled).
 */
#ifndef LAPSE_SAMPLE_ACCOUNTS_H
#define LAPSE_SAMPLE_ACCOUNTS_H

#include "import/builder.h"

struct cpu_time {
    uint64_t user_ns, kernel_ns;
};

static inline uint64_t cpu_time_sum(struct cpu_time time)
{
    return time.user_ns + time.kernel_ns;
}

struct thread_account {
    struct cpu_time sampled;
    struct cpu_time seen;   /* at the last look in /proc */
    struct cpu_time before; /* the part of that from before it was followed */
    uint64_t told_ns;       /* all that it used, if its source said so at its end */
    bool has_escaped;       /* it runs on where it cannot be followed */
};

/* The sum of the threads that share one of the builder's. */
struct row_account {
    struct cpu_time sampled;
    uint64_t used_ns;
    uint64_t sure_ns;   /* the part of `used_ns` that samples or /proc have confirmed */
    uint64_t kernel_ns; /* the part of `used_ns` that is known to be the kernel's */
    bool has_escaped;
};

/* Zero is an empty one. */
struct accounts {
    ARRAY_OF(struct row_account) rows; /* by the builder's thread */
    struct cpu_time running;           /* of the threads that have not ended */
};

/* Updates `seen`, unless the thread is gone. */
void account_look(struct thread_account *account, uint32_t pid, uint32_t tid);
/* The time for which a virtual machine has been kept off its CPUs since it started. */
uint64_t accounts_stolen_ns(void);

/* These two return false without memory. */
bool accounts_add(struct accounts *accounts, uint32_t row, const struct thread_account *account,
                  bool is_running);
bool accounts_copy(struct accounts *to, const struct accounts *from);
/* `waited` is the kernel's account of the processes that were waited for. It uses up `accounts`. */
void accounts_charge(struct accounts *accounts, struct cpu_time waited, uint64_t stolen_ns,
                     struct builder *builder);

#endif
