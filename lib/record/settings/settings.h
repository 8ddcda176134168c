/* The LAPSE_* variables, from the environment or from lapse_configure. */
#ifndef LAPSE_RECORD_SETTINGS_SETTINGS_H
#define LAPSE_RECORD_SETTINGS_SETTINGS_H

#include "os/os.h"
#include "record/settings/slow_rules.h"
#include "region/layout.h"

enum { SETTINGS_MAX = 16, DEFAULT_MEMORY = 64 << 20 };

struct settings {
    enum clock_kind clock;
    bool clock_is_chosen;
    bool recording;
    uint32_t memory;
    uint32_t timeline_size;             /* 0 if it is off */
    uint32_t set_by_environment;        /* a bit for each variable */
    uint64_t seen_values[SETTINGS_MAX]; /* hashes, so that a value is judged only once */
    char report[OS_PATH_MAX];           /* "", "stderr", "stdout" or a path */
    double echo_weight;                 /* of the newest call in the average; 0 for no average */
    char unit[sizeof((struct region_facts *)0)->unit]; /* of a supplied clock; empty for time */
    char echo[1024];
    char folder[OS_PATH_MAX];
    struct slow_rules slow_rules;
};

INTERNAL void settings_init(struct settings *settings);
/* Takes what is new in the environment. A wrong value gets one line and is ignored. */
INTERNAL void settings_read_environment(struct settings *settings);
/* 0 or 1, or a word such as off or yes. */
INTERNAL bool settings_parse_switch(const char *text, bool *is_on);
INTERNAL bool settings_configure(struct settings *settings, const char *variable,
                                 const char *value);

#endif
