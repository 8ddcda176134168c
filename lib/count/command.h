/* The counter's side of the exchange with the command. No wait here lasts if that is stopped. */
#ifndef LAPSE_COUNT_COMMAND_H
#define LAPSE_COUNT_COMMAND_H

#include "count/exchange.h"
#include "count/plan.h"

extern struct exchange *exchange;
extern uint32_t family;

/* The address is an inode number and then a path in /proc. */
bool command_connect(const char *address);
/* Whether a program that this process starts could connect. */
bool command_is_in_reach(void);
/* Returns memory of the shared file that no other thread has, or NULL. It opens no file. */
struct count_block *command_map_block(size_t size);

/* Opens what the command has open under that descriptor. Returns a negative number if it cannot. */
int command_open_its_file(int descriptor, int flags);

/* Zero at the start of a wait. */
struct patience {
    uint32_t pulse, idle_naps;
};

/* Sleeps a little while the word has that value. Returns false if the command does no work. */
bool command_nap(struct patience *patience, uint32_t *word, uint32_t value);

/* Returns NULL if there is no room. It must be told. */
struct message *command_start_message(void);
/* Returns the plan for the binary at that path, to be unmapped; or NULL. */
const struct plan *command_ask(struct message *message, const char *path);
void command_tell(struct message *message);

#endif
