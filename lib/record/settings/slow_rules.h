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

/* With NULL for `rules`, it only checks the text. */
INTERNAL bool slow_rules_parse(const char *text, struct slow_rule *rules, uint32_t *count);

#endif
