/* 2,100 short threads with three names, the last of which comes late. */
#include <lapse.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *way;
static sem_t has_started, is_named;
static uint64_t now;

static uint64_t read_now(void)
{
    return now;
}

static void *work(void *name)
{
    if (strcmp(way, "before") == 0)
        pthread_setname_np(pthread_self(), name);
    LAPSE_ZONE("worker");
    if (strcmp(way, "by another") == 0) {
        sem_post(&has_started);
        sem_wait(&is_named);
    } else if (strcmp(way, "by macro") == 0) {
        LAPSE_THREAD_NAME(name);
    } else {
        pthread_setname_np(pthread_self(), name);
    }
    now += 1000;
    if (strcmp(way, "in its only zone") != 0) {
        LAPSE_ZONE("job");
    }
    return NULL;
}

static void *work_for_ever(void *name)
{
    LAPSE_ZONE("worker");
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < 5; i++) {
        LAPSE_ZONE("job");
        usleep(20000);
    }
    sem_post(&is_named);
    pause();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    way = argv[1];
    sem_init(&has_started, 0, 0);
    sem_init(&is_named, 0, 0);
    if (argc > 2)
        lapse_use_clock(read_now, 1000000000);
    if (strcmp(way, "and never ends") == 0)
        return pthread_create(&thread, NULL, work_for_ever, "server") || sem_wait(&is_named);
    for (int i = 0; i < 2100; i++) {
        char *name = i >= 2000 ? "late" : i % 2 ? "reader" : "writer";
        if (pthread_create(&thread, NULL, work, name) != 0)
            return 1;
        if (strcmp(way, "by another") == 0) {
            sem_wait(&has_started);
            pthread_setname_np(thread, name);
            sem_post(&is_named);
        }
        pthread_join(thread, NULL);
    }
    return 0;
}
