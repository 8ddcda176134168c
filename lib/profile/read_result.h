/* Why a region could not be read. */
#ifndef LAPSE_PROFILE_READ_RESULT_H
#define LAPSE_PROFILE_READ_RESULT_H

enum read_result {
    READ_OK,
    READ_EMPTY,
    READ_FOREIGN,
    READ_NEWER,
    READ_TRUNCATED,
    READ_DAMAGED,
    READ_ALTERED,
    READ_NO_MEMORY,
    READ_TOO_MANY_PROCESSES,
    READ_TOO_MANY_THREADS,
};

#endif
