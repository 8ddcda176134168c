/* Fuzzes the reader of regions, and all that follows it. */
#include "exercise.h"

#include "../unit/reseal.h"
#include "profile/read.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    /* Aligned, and of exactly its size, so that a sanitizer sees any read past it. */
    void *copy = malloc(size + (size == 0));
    struct profile profile = {0};
    struct history frames = {0};
    memcpy(copy, bytes, size);
    reseal(copy, size);
    enum read_result result =
        profile_read(&profile, copy, size, &(struct reading){.keeps_timelines = true});
    REQUIRE(result != READ_NO_MEMORY);
    REQUIRE((result == READ_OK) == (profile.processes.count > 0));
    /* A live view goes on reading frames, whatever the region has turned into. */
    REQUIRE(profile_read_new_frames(&frames, copy, size) != READ_NO_MEMORY);
    history_free(&frames);
    free(copy);
    if (result == READ_OK)
        exercise_profile(&profile, bytes, size);
    profile_free(&profile);
    return 0;
}
