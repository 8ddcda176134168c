/* Screens on which the user chooses from a list. */
#ifndef LAPSE_TUI_PICKER_H
#define LAPSE_TUI_PICKER_H

#include "profile/profile.h"

/* Returns 0 if the user leaves. */
uint32_t picker_choose_process(void);
/* Returns one of the profile's threads, NO_INDEX for all, or `current` if the user leaves. */
uint32_t picker_choose_thread(const struct profile *profile, uint32_t current);

#endif
