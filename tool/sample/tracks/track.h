/*
 * Lays out what one thread has been charged with along its time. Samples and waits each say how
 * long something took, but only roughly when, and they come in at different delays. So they are
 * put in order and laid end to end, which keeps their sums.
 */
#ifndef LAPSE_TRACKS_TRACK_H
#define LAPSE_TRACKS_TRACK_H

#include "import/builder.h"
#include "sample/tracks/spans.h"

/* Time that a call path has been charged with. */
struct charge {
    uint32_t step;
    enum wait_kind kind;
    uint64_t ns;
    uint64_t end_ns; /* as well as that is known */
};

/* Set the first three and the spans' stream, and leave the rest zero. */
struct track {
    struct builder *builder;
    uint32_t row;
    uint64_t start_ns; /* of its process */
    struct spans spans;
    ARRAY_OF(struct charge) charges; /* that are not laid out yet, by their ends */
    struct charge last;              /* that is laid out */
    uint64_t sample_ns;              /* the time that its last sample stood for */
};

/* What is known of the time that no charge stands for. */
struct track_limits {
    uint64_t until_ns;                    /* more charges may come for the time after this */
    uint64_t owed_ns;                     /* and so much for the time before */
    uint64_t lost_from_ns, lost_until_ns; /* it may have lost samples between these */
    bool knows_waits;
};

/* A lack of memory is the builder's failure. */
void track_add(struct track *track, struct charge charge);
void track_lay_out(struct track *track, struct track_limits limits);
void track_free(struct track *track);

#endif
