/* Fibers on ucontext, on a clock that the scenario moves. */
#include "scenario.h"

#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_SIZE = 64 * 1024 };

struct task {
    ucontext_t context;
    ucontext_t *resumer;
    lapse_fiber *fiber;
};

static struct task *running;
static bool announces = true;

/* Not in main, which is a zone itself under `lapse cc`. */
__attribute__((constructor, no_instrument_function)) static void choose_clock(void)
{
    if (!getenv("LAPSE_CLOCK"))
        lapse_use_clock(read_now, 1000000000);
}

static __attribute__((noinline)) void yield(void)
{
    if (announces && lapse_fiber_switch(NULL) != running->fiber)
        abort();
    swapcontext(&running->context, running->resumer);
    __asm__ volatile("");
}

static __attribute__((noinline)) void *resume(void *task)
{
    ucontext_t here;
    running = task;
    running->resumer = &here;
    if (announces && lapse_fiber_switch(running->fiber) != NULL)
        abort();
    swapcontext(&here, &running->context);
    return NULL;
}

static void serve(void)
{
    for (;;) {
        LAPSE_ZONE("request");
        now += 1;
        LAPSE_BEGIN("wait");
        now += 10;
        yield();
        now += 100;
        LAPSE_END();
    }
}

static struct task *start_task(const char *name)
{
    struct task *task = malloc(sizeof *task + STACK_SIZE);
    getcontext(&task->context);
    task->context.uc_stack = (stack_t){.ss_sp = task + 1, .ss_size = STACK_SIZE};
    makecontext(&task->context, serve, 0);
    task->fiber = lapse_fiber_create(name);
    return task;
}

static void end_task(struct task *task)
{
    lapse_fiber_destroy(task->fiber);
    free(task);
}

/* Each task runs three times. The arguments are how many live at once, and how many such waves. */
static void take_turns(char **arguments)
{
    long count = number(arguments[0]);
    struct task **tasks = calloc((size_t)count, sizeof *tasks);
    LAPSE_ZONE("schedule");
    for (long wave = 0; wave < number(arguments[1]); wave++) {
        for (long turn = 0; turn < 3 * count; turn++) {
            tasks[turn % count] = turn < count ? start_task("task") : tasks[turn % count];
            resume(tasks[turn % count]);
            now += 1000;
        }
        for (long i = 0; i < count; i++)
            end_task(tasks[i]);
    }
    free(tasks);
}

static void unannounced(char **arguments)
{
    announces = false;
    take_turns(arguments);
}

static void migrate(char **arguments)
{
    struct task *task = start_task("traveller");
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, resume, task);
        pthread_join(thread, NULL);
        now += 1000;
    }
}

static void clear_and_fork(char **arguments)
{
    struct task *task = start_task("task");
    resume(task);
    now += 1000;
    lapse_clear();
    now += 1000;
    if (fork() == 0) {
        resume(task);
        _exit(0);
    }
    wait(NULL);
    resume(task);
    end_task(task);
}

static void *switch_and_end(void *fiber)
{
    LAPSE_BEGIN("own");
    lapse_fiber_switch(fiber);
    call("borrowed", 1);
    return NULL;
}

static void misuse(char **arguments)
{
    pthread_t thread;
    lapse_fiber *fiber = lapse_fiber_create(NULL);
    for (int is_taken = 0; is_taken < 2; is_taken++) {
        pthread_create(&thread, NULL, switch_and_end, fiber);
        pthread_join(thread, NULL);
        lapse_fiber_switch(fiber);
    }
    lapse_fiber_destroy(fiber);
    call("last", 1);
    lapse_fiber_switch(NULL);
    lapse_fiber_destroy(NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(take_turns), SCENARIO(unannounced),
                                                SCENARIO(migrate), SCENARIO(clear_and_fork),
                                                SCENARIO(misuse)};
    return RUN_SCENARIO(scenarios, argv);
}
