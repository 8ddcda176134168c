/* Gives files to a fuzz target without libFuzzer, so that every build can replay them. */
#include "exercise.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

int main(int count, char **paths)
{
    REQUIRE(count > 1);
    for (int i = 1; i < count; i++) {
        struct stat entry;
        fprintf(stderr, "%s\n", paths[i]);
        FILE *file = fopen(paths[i], "rb");
        REQUIRE(file && fstat(fileno(file), &entry) == 0);
        size_t size = (size_t)entry.st_size;
        uint8_t *bytes = malloc(size + (size == 0));
        REQUIRE(fread(bytes, 1, size, file) == size);
        fclose(file);
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
    return 0;
}
