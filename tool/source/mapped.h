/* One profile file or live region, mapped for reading. */
#ifndef LAPSE_SOURCE_MAPPED_H
#define LAPSE_SOURCE_MAPPED_H

#include "import/plain_file.h"
#include "profile/read.h"

struct mapped {
    char label[512]; /* how messages name it */
    int descriptor;
    uint32_t writer_pid; /* as it is known here; 0 if there is none to be seen */
    const void *bytes;
    size_t size;
};

/* Opens it and checks its header. On failure there is nothing to close. */
bool mapped_open(struct mapped *mapped, const char *path, const char *label, struct error *error);
/* The same for an open file, whose descriptor it takes over. */
bool mapped_take(struct mapped *mapped, const struct plain_file *input, struct error *error);
/* Adds its processes to the profile, as they are at this moment. */
bool mapped_read(const struct mapped *mapped, struct profile *profile, struct error *error);
/* Runs other code that reads its bytes, and turns the file's shrinking into an error. */
bool mapped_guard(const struct mapped *mapped, enum read_result (*work)(void *context),
                  void *context, struct error *error);
/* Whether its writer runs, and that writer's time if it can be known. */
struct reading mapped_observe(const struct mapped *mapped);
/* Of a live region. */
bool mapped_is_recording(const struct mapped *mapped);
/* Maps its start a second time, for mapped_finish_writing to undo. Returns NULL on failure. */
void *mapped_open_for_writing(const struct mapped *mapped, size_t size, struct error *error);
bool mapped_finish_writing(const struct mapped *mapped, void *bytes, struct error *error);
void mapped_close(struct mapped *mapped);

static inline const struct region_header *mapped_header(const struct mapped *mapped)
{
    return mapped->bytes;
}

#endif
