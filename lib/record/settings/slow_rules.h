/* Reads LAPSE_SLOW: rules of the form NAME=DURATION, with commas between them. */
#ifndef LAPSE_RECORD_SETTINGS_SLOW_RULES_H
#define LAPSE_RECORD_SETTINGS_SLOW_RULES_H

#include "os/compiler.h"

enum { SLOW_RULES_MAX = 32 };

/* For a function with compiler hooks, `lapse run` writes NAME as @OFFSET+SIZE:BUILD_ID, in hex. */
struct slow_rule {
    uint64_t ns;
    uint32_t offset;
    uint32_t size;  /* 0 unless `name` is a build id */
    char name[240]; /* may be a glob */
};

struct slow_rules {
    uint32_t count;
    struct slow_rule at[SLOW_RULES_MAX];
};

/* Each takes the place of the rule for its name, if there is one. Fails if they do not fit. */
INTERNAL bool slow_rules_add(struct slow_rules *rules, const char *text);
/* Only checks the text. */
INTERNAL bool slow_rules_are_valid(const char *text);

#endif
