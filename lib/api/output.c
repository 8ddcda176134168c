/* The public functions that print and save the profile. */
#include "api/own_profile.h"
#include "lapse.h"
#include "os/floats.h"
#include "profile/write.h"

#include <errno.h>

void lapse_print(FILE *to)
{
    int host_errno = errno;
    int error = own_profile_print(to ? to : stderr);
    if (error != 0 && error != EPIPE)
        os_message("cannot print the report: %s", os_error_text(error));
    errno = host_errno;
}

int lapse_save(const char *path)
{
    int host_errno = errno;
    struct profile profile = {0};
    HOLD_FLOATS();
    int error = path ? own_profile_read(&profile) : EINVAL;
    if (error == 0) {
        profile.processes.at[0].has_saved_itself = true;
        error = profile_save(&profile, path);
    }
    profile_free(&profile);
    errno = error ? error : host_errno;
    return error ? -1 : 0;
}
