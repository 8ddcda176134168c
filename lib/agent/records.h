/* Writes records for the command. All of it is safe in a signal handler and after vfork. */
#ifndef LAPSE_AGENT_RECORDS_H
#define LAPSE_AGENT_RECORDS_H

#include "agent/channel.h"

/* NULL if this process has no command to write to. */
extern struct channel *channel;

/* `address` is the value of CHANNEL_VARIABLE. No descriptor stays open. */
void records_connect(const char *address);
/* Whether a program that started now could connect. */
bool records_can_connect(const char *address);
bool records_are_wanted(void);
/* Nothing is written from here on. Tells the command so. */
void records_give_up(void);

/* A record about the calling thread, to be finished. Without room it counts a loss: NULL. */
void *record_start(enum record_kind kind);
void record_finish(struct record *record);
void record_tell(enum record_kind kind, uint32_t parent_tid);

#endif
