/* Switches or clears a running process's profile from outside. */
#ifndef LAPSE_SOURCE_STEER_H
#define LAPSE_SOURCE_STEER_H

#include "region/control.h"
#include "source/mapped.h"

/* It takes effect at once for readers, and for each of the process's threads at its next event. */
bool steer(const struct mapped *mapped, enum control_change change, struct error *error);
bool steer_timeline(const struct mapped *mapped, bool is_on, struct error *error);

#endif
