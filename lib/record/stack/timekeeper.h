/* Moves a thread's time forward, and gives what has passed to its innermost zone. */
#ifndef LAPSE_RECORD_STACK_TIMEKEEPER_H
#define LAPSE_RECORD_STACK_TIMEKEEPER_H

#include "record/state/recorder.h"

/* Reads the clock once, acts on the control word, charges the time, and returns the thread's. */
INTERNAL uint64_t timekeeper_settle(struct recorder *recorder);
/* For a record that was suspended: its time goes on from its last event. */
INTERNAL void timekeeper_resume(struct recorder *recorder);
/* For an event that needs no time: reads the clock only if the control has changed. */
INTERNAL void timekeeper_catch_up(struct recorder *recorder);
/* For an event that opens a zone, and reads the clock only if it does. */
INTERNAL bool timekeeper_is_recording(struct recorder *recorder);
/* Ends an event: lets the next ones take the hot path, if the clock allows, until a change. */
INTERNAL void timekeeper_allow_hot_path(struct recorder *recorder);

#endif
