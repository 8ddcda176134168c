/* A program with a zone inside its own malloc, under the allocator's lock. */
#include <lapse.h>

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Alignas(16) char heap[1 << 24];
static size_t used;

void *malloc(size_t size)
{
    pthread_mutex_lock(&lock);
    LAPSE_FUNCTION();
    char *memory = heap + used + 16;
    used += 16 + (size + 15) / 16 * 16;
    memcpy(memory - 16, &size, sizeof size);
    pthread_mutex_unlock(&lock);
    return memory;
}

void free(void *memory)
{
}

void *calloc(size_t count, size_t size)
{
    /* Volatile, or the compiler may turn this into a call to calloc. */
    void *volatile memory = malloc(count * size);
    return memory;
}

void *realloc(void *old, size_t size)
{
    size_t old_size = 0;
    if (old)
        memcpy(&old_size, (char *)old - 16, sizeof old_size);
    void *memory = malloc(size);
    return old ? memcpy(memory, old, old_size < size ? old_size : size) : memory;
}

static void *allocate(void *unused)
{
    return malloc(1);
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate, NULL);
    pthread_join(thread, NULL);
    /* With the tick clock, a child's first zone starts its ticker. */
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        void *volatile memory = allocate(NULL);
        _exit(memory == NULL);
    }
    waitpid(child, &status, 0);
    return status != 0;
}
