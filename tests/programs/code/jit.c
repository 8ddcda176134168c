/* A JIT that takes orders: "run" its code, "name=NAME" in perf's map file, or give that "away". */
#include "burn.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A function with a frame pointer, which counts its argument down. */
static const char loop[] = "\x55\x48\x89\xe5\x90\x90\x48\xff\xcf\x75\xf9\x5d\xc3";

int main(int count, char **words)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    puts(path);
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* "map FILE" puts the code in a private copy of that file. */
    if (count > 2 && strcmp(words[1], "map") == 0)
        code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE,
                    open(words[2], O_RDONLY), 0) +
               512;
    memcpy(code, loop, sizeof loop);
    for (int i = 1; i < count; i++) {
        if (strcmp(words[i], "run") == 0) {
            FOR_MS(80)((void (*)(long))code)(500000);
        } else if (strncmp(words[i], "name=", 5) == 0) {
            FILE *map = fopen(path, "a");
            fprintf(map, "not a line\n%lx %zx %s\n", (long)code, sizeof loop, words[i] + 5);
            fclose(map);
        } else if (strcmp(words[i], "away") == 0 && chown(path, 65534, 65534) != 0) {
            return 1;
        }
    }
    return 0;
}
