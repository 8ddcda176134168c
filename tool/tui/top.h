/* The main screen of `lapse top`: opens a source, and follows it. */
#ifndef LAPSE_TUI_TOP_H
#define LAPSE_TUI_TOP_H

#include "tui/state.h"

bool top_open(struct top *top, const char *source, struct error *error);
/* Runs until the user leaves. The screen must be open. */
bool top_run(struct top *top, struct error *error);
void top_close(struct top *top);

#endif
