/*
 * Leaves functions out by turning their calls to the hooks into no-ops, after the link. Neither
 * compiler can leave out by name what it hooks after inlining.
 */
#ifndef LAPSE_COMPILE_EXCLUSION_H
#define LAPSE_COMPILE_EXCLUSION_H

#include "cli/error.h"
#include "profile/containers.h"

struct exclusion {
    bool is_of_file;
    char *glob;
};

typedef ARRAY_OF(struct exclusion) exclusion_list;

bool exclusion_add(exclusion_list *list, bool is_of_file, const char *glob);
void exclusion_free(exclusion_list *list);
/* A compiler option that keeps it in an object file, for the link. NULL without memory. */
char *exclusion_as_option(const struct exclusion *exclusion, const char *defining_option);
/* Applies the list, and those that the binary's object files brought, which it adds to the list. */
bool exclusion_apply(exclusion_list *list, const char *path, struct error *error);

#endif
