/*
 * A pretend server with several faults, to practise the recipes on. It makes up its own requests
 * and opens no socket. Usage: server [forever|hang|crash]
 */
#include <lapse.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WORKERS = 2, REQUESTS = 20000, ITEMS = 4096, SESSION_SIZE = 4096 };
enum { UNKNOWN_ITEM_REQUEST = 4711, FATAL_REQUEST = 1234 };

struct word {
    struct word *next;
    char text[16];
};

static const char *mode = "";
static atomic_int next_request;
static atomic_bool is_done;
static atomic_uint checksum;
static pthread_mutex_t prices_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t orders_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned prices[ITEMS];
static char *_Atomic last_session;

/* Stands for a slow disk. */
static void read_from_disk(long ms)
{
    LAPSE_FUNCTION();
    nanosleep(&(struct timespec){0, ms * 1000000}, NULL);
}

static struct word *parse(const char *request)
{
    LAPSE_FUNCTION();
    struct word *words = NULL;
    for (size_t length; *request; request += length + (request[length] != '\0')) {
        struct word *word = calloc(1, sizeof *word);
        length = strcspn(request, " /");
        if (!word)
            break;
        memcpy(word->text, request, length < sizeof word->text ? length : sizeof word->text - 1);
        word->next = words;
        words = word;
    }
    return words;
}

static unsigned look_up(int id)
{
    LAPSE_FUNCTION();
    if (id == UNKNOWN_ITEM_REQUEST)
        read_from_disk(60);
    pthread_mutex_lock(&prices_lock);
    unsigned price = prices[id % ITEMS];
    pthread_mutex_unlock(&prices_lock);
    return price;
}

static unsigned sign(unsigned hash)
{
    for (unsigned round = 0; round < 20000; round++)
        hash = (hash ^ round) * 16777619u;
    return hash;
}

static void render(struct word *words, unsigned price)
{
    LAPSE_FUNCTION();
    for (struct word *next; words; words = next) {
        price += (unsigned char)words->text[0];
        next = words->next;
        free(words);
    }
    checksum += sign(price);
}

/* It never frees the session before. */
static void start_session(const char *request)
{
    char *session = malloc(SESSION_SIZE);
    if (session)
        snprintf(session, SESSION_SIZE, "%s", request);
    last_session = session;
}

/* It takes the two locks in the other order than reload_prices. */
static void place_order(void)
{
    LAPSE_FUNCTION();
    for (;;) {
        pthread_mutex_lock(&orders_lock);
        read_from_disk(1);
        pthread_mutex_lock(&prices_lock);
        pthread_mutex_unlock(&prices_lock);
        pthread_mutex_unlock(&orders_lock);
    }
}

static void handle_request(int id)
{
    char request[64];
    snprintf(request, sizeof request, "GET /shop/item/%d", id);
    LAPSE_ZONE("request");
    LAPSE_TEXT(request, strlen(request));
    if (id % 10 == 0)
        start_session(request);
    if (id == FATAL_REQUEST && strcmp(mode, "hang") == 0)
        place_order();
    if (id == FATAL_REQUEST && strcmp(mode, "crash") == 0) {
        LAPSE_MESSAGE("the basket is empty", 19);
        abort();
    }
    struct word *words = parse(request);
    render(words, look_up(id));
}

static void *serve(void *unused)
{
    LAPSE_THREAD_NAME("worker");
    for (int id; (id = next_request++) < REQUESTS || strcmp(mode, "forever") == 0;)
        handle_request(id % REQUESTS);
    return unused;
}

/* It holds the lock while it waits for the disk. */
static void reload_prices(void)
{
    LAPSE_FUNCTION();
    pthread_mutex_lock(&prices_lock);
    read_from_disk(4);
    for (unsigned item = 0; item < ITEMS; item++)
        prices[item] = item * 7 % 100;
    pthread_mutex_lock(&orders_lock);
    pthread_mutex_unlock(&orders_lock);
    pthread_mutex_unlock(&prices_lock);
}

static void *keep_prices_fresh(void *unused)
{
    LAPSE_THREAD_NAME("reloader");
    while (!is_done) {
        reload_prices();
        nanosleep(&(struct timespec){0, 4000000}, NULL);
    }
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t reloader;
    pthread_t workers[WORKERS];
    mode = argc > 1 ? argv[1] : "";
    pthread_create(&reloader, NULL, keep_prices_fresh, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], NULL, serve, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    is_done = true;
    pthread_join(reloader, NULL);
    printf("served %d requests\n", REQUESTS);
    return 0;
}
