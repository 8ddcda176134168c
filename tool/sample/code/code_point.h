/* What is known of one address that a sample had. */
#ifndef LAPSE_CODE_CODE_POINT_H
#define LAPSE_CODE_CODE_POINT_H

#include "profile/containers.h"
#include "sample/code/rules.h"

struct code_point {
    struct rule rule;
    const struct module *module; /* or NULL */
    uint64_t address;            /* as the binary itself numbers it; 0 if there is none to read */
    uint32_t zone;
    /* The functions that were inlined there, the outermost first, in the modules' list. */
    uint32_t first_inlined, inlined_count;
    bool is_of_library; /* lapse's own, which records zones */
    bool has_lost_rule; /* when its binary was closed */
};

typedef ARRAY_OF(struct code_point) code_point_list;

/* For code of which only a name is known. Returns its index, or NO_INDEX without memory. */
static inline uint32_t code_point_of_zone(code_point_list *points, uint32_t zone)
{
    struct code_point point = {.rule.kind = RULE_FRAME_POINTER, .zone = zone};
    return ARRAY_APPEND(*points, point) ? points->count - 1 : NO_INDEX;
}

#endif
