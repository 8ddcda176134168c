/* Tells the command which modules are loaded, from the loader's list and without its lock. */
#ifndef LAPSE_AGENT_LOADED_H
#define LAPSE_AGENT_LOADED_H

#include "os/compiler.h"

/* Returns false if the loader is not glibc's. */
bool loaded_start(void);
void loaded_restart_after_fork(void);
/* The command gets the whole list with the next sample. */
void loaded_tell_again(void);
/* For the signal handler. Returns whether the command now knows them all. */
bool loaded_tell_changes(void);

#endif
