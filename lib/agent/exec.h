/* Hands the agent on to every program that this one starts, whatever environment it is given. */
#ifndef LAPSE_AGENT_EXEC_H
#define LAPSE_AGENT_EXEC_H

/* `address` is the value of CHANNEL_VARIABLE. */
void exec_follow(const char *address);

#endif
