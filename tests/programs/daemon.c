/* For `lapse cc`: a daemon that waits for a file named "go", and then works and forks a worker. */
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) static void start(void)
{
    usleep(1);
}

__attribute__((noinline)) static void serve(void)
{
    usleep(10000);
}

__attribute__((noinline)) static void finish(void)
{
    wait(NULL);
}

int main(void)
{
    start();
    if (daemon(1, 0) != 0)
        return 1;
    /* A test that fails may never give the word. */
    alarm(60);
    while (access("go", F_OK) != 0)
        usleep(10000);
    pid_t worker = fork();
    for (int i = 0; i < 10; i++)
        serve();
    if (worker != 0)
        finish();
    return 0;
}
