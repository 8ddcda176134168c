/* Three downloads take turns on one thread. Each is charged only for the time that it runs. */
#include <lapse.h>

#include <stdbool.h>
#include <ucontext.h>

enum { TASKS = 3, PARTS = 4 };

static struct task {
    ucontext_t context;
    lapse_fiber *fiber;
    bool is_done;
    char stack[64 * 1024];
} tasks[TASKS];

static ucontext_t scheduler;

static void checksum(void)
{
    LAPSE_FUNCTION();
    for (volatile int i = 0; i < 1000000; i++)
        continue;
}

static void download(int index)
{
    LAPSE_FUNCTION();
    for (int part = 0; part < PARTS; part++) {
        checksum();
        swapcontext(&tasks[index].context, &scheduler); /* waits for the network */
    }
    tasks[index].is_done = true;
}

/* A task always comes back here, so this is the only place that tells lapse. */
static void resume(struct task *task)
{
    lapse_fiber *before = lapse_fiber_switch(task->fiber);
    swapcontext(&scheduler, &task->context);
    lapse_fiber_switch(before);
}

static void start(int index, const char *name)
{
    struct task *task = &tasks[index];
    getcontext(&task->context);
    task->context.uc_stack = (stack_t){.ss_sp = task->stack, .ss_size = sizeof task->stack};
    task->context.uc_link = &scheduler;
    makecontext(&task->context, (void (*)(void))download, 1, index);
    task->fiber = lapse_fiber_create(name);
}

int main(void)
{
    start(0, "page");
    start(1, "style");
    start(2, "logo");
    while (!tasks[TASKS - 1].is_done)
        for (int i = 0; i < TASKS; i++)
            resume(&tasks[i]);
    for (int i = 0; i < TASKS; i++)
        lapse_fiber_destroy(tasks[i].fiber);
    return 0;
}
