#include "compile/words.h"

#include <libiberty/libiberty.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

bool word_is_one_of(const char *word, const char *list)
{
    for (size_t length = strlen(word); length > 0 && *list; list += strspn(list, " ")) {
        size_t item = strcspn(list, " ");
        if (item == length && strncmp(list, word, length) == 0)
            return true;
        list += item;
    }
    return false;
}

char **words_expand(char **words)
{
    char **copy = dupargv(words);
    char **expanded = copy;
    int count = countargv(words);
    expandargv(&count, &expanded);
    if (expanded != copy)
        freeargv(copy);
    return expanded;
}

char *words_as_response_file(char **words)
{
    /* It stays open, and the compiler and the linker inherit it. */
    int descriptor = memfd_create("lapse-options", 0);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return file && writeargv(words, file) == 0 && fflush(file) == 0
               ? xasprintf("@/dev/fd/%d", descriptor)
               : NULL;
}
