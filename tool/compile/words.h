/* The words of a compiler's or linker's command, and the response files that may hold them. */
#ifndef LAPSE_COMPILE_WORDS_H
#define LAPSE_COMPILE_WORDS_H

#include "profile/containers.h"

typedef ARRAY_OF(const char *) word_list;

/* `list` has spaces between its items. */
bool word_is_one_of(const char *word, const char *list);
/* A copy for freeargv, with response files read in. The first word is never taken for one. */
char **words_expand(char **words);
/* The word, "@PATH", of a response file that lasts as long as this process. NULL sets errno. */
char *words_as_response_file(char **words);

#endif
