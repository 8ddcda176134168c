/* POSIX: threads, their ends, and forks. */
#include "os/os.h"

uintptr_t os_thread_self(void)
{
    return (uintptr_t)pthread_self();
}

bool os_start_thread(os_thread *thread, void *(*run)(void *), void *argument)
{
    struct os_held_signals held;
    os_hold_signals(&held);
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    os_release_signals(&held);
    return started;
}

void os_join_thread(os_thread thread)
{
    if (!pthread_equal(thread, pthread_self()))
        pthread_join(thread, NULL);
}

void os_create_thread_exit_hook(struct os_thread_exit_hook *hook, void (*run)(void *))
{
    if (pthread_key_create(&hook->key, run) != 0)
        return;
#ifdef __GLIBC__
    /* It calls calloc to set any later key, perhaps inside the host's own allocator. */
    enum { KEYS_WITHOUT_MALLOC = 32 };
    if (hook->key >= KEYS_WITHOUT_MALLOC) {
        pthread_key_delete(hook->key);
        return;
    }
#endif
    store_release(&hook->exists, true);
}

void os_arm_thread_exit_hook(const struct os_thread_exit_hook *hook, void *argument)
{
    if (load_acquire(&hook->exists))
        pthread_setspecific(hook->key, argument);
}

void os_delete_thread_exit_hook(struct os_thread_exit_hook *hook)
{
    if (__atomic_exchange_n(&hook->exists, false, __ATOMIC_ACQ_REL))
        pthread_key_delete(hook->key);
}

#ifdef __GLIBC__
void os_create_exit_marker(struct os_thread_exit_hook *marker)
{
    os_create_thread_exit_hook(marker, (void (*)(void *))(void (*)(void))sem_post);
}

void os_arm_exit_marker(const struct os_thread_exit_hook *marker, os_exit_mark *mark)
{
    sem_init(mark, 0, 0);
    os_arm_thread_exit_hook(marker, mark);
}

bool os_is_marked_exiting(os_exit_mark *mark)
{
    int posts = 0;
    return sem_getvalue(mark, &posts) == 0 && posts > 0;
}
#endif

void os_on_fork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    pthread_atfork(prepare, parent, child);
}
