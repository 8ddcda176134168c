/* Gets the counter into a run's programs, and gives each the plans that it asks for. */
#ifndef LAPSE_COUNT_SERVER_H
#define LAPSE_COUNT_SERVER_H

#include "count/cache.h"
#include "count/exchange.h"
#include "symbols/symbol_table.h"

#include <pthread.h>

/* It lasts until the server is closed. */
struct served_plan {
    struct plan *plan; /* without the parts that only apply it */
    /* Of its binary. */
    struct build_id build_id;
    char path[]; /* as the kernel gives it */
};

/* Thousands of programs may come and go, so only the latest plans stay open. */
enum { MOST_OPEN_PLANS = 32 };

struct open_plan {
    struct plan_file file;
    uint32_t number;
};

/* Zero is a closed one. It must not move. */
struct count_server {
    struct exchange *exchange;
    int file;         /* which begins with the exchange */
    int counter_file; /* the program gets the counter through this descriptor; or -1 */
    char counter_path[PATH_MAX], address[64];
    char **own_environment; /* while the program's takes its place */

    pthread_t threads[2];
    uint32_t thread_count;
    pthread_mutex_t plans_lock;
    ARRAY_OF(struct served_plan *) plans;

    /* Only the thread that answers uses these. */
    struct decoder decoder;
    struct open_plan open_plans[MOST_OPEN_PLANS]; /* the latest to be asked for comes first */
    struct index_map plans_by_file, first_counters, counters_by_family;
};

/* Whether calls can be counted on this kind of system. */
bool count_server_is_possible(void);
/* Returns false only if lapse is not wholly installed. Without an exchange, the system refused. */
bool count_server_open(struct count_server *server, bool wraps_allocator, struct error *error);
/* Call these two before and after the program is forked. */
void count_server_prepare(struct count_server *server, const char *program);
void count_server_start(struct count_server *server);
/* By the number in an answer. Returns NULL for a wrong one. */
const struct served_plan *count_server_plan(struct count_server *server, uint32_t number);
void count_server_close(struct count_server *server);

#endif
