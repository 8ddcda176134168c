/* Takes out the linker's options that would drop the names and lines of functions. */
#ifndef LAPSE_COMPILE_STRIPPING_H
#define LAPSE_COMPILE_STRIPPING_H

#include <stdbool.h>

/* Follows the linker's words through one command. It starts as zeros. */
struct strip_filter {
    bool has_dropped;
    bool drops_next; /* the value of a dropped option */
    int failure;     /* an errno */
};

/* Whether to keep one word for the linker. A response file's may be freed and replaced. */
bool strip_filter_word(struct strip_filter *filter, char **word);
/* The same for "-Wl,WORD,WORD...". */
bool strip_filter_list(struct strip_filter *filter, char **list);

#endif
