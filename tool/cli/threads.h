/* Starts the command's background threads. */
#ifndef LAPSE_CLI_THREADS_H
#define LAPSE_CLI_THREADS_H

#include <pthread.h>

/*
 * Signals are for the thread that waits for them, so this one blocks even the faults that
 * os_start_thread must leave to a host. Returns an errno, or 0.
 */
int thread_start_without_signals(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
