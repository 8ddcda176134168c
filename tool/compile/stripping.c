#include "compile/stripping.h"

#include "compile/words.h"
#include "text/prefix.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

/* GNU ld takes a long option with one dash or two, and any start of it that is no other's. */
static bool is_long_option(const char *word, const char *name, const char *shortest)
{
    word += 1 + (word[1] == '-');
    return begins_with(word, shortest) && strncmp(word, name, strcspn(word, "=")) == 0;
}

static bool keeps_option(struct strip_filter *filter, const char *word)
{
    bool is_value = filter->drops_next;
    filter->drops_next = false;
    if (is_value || word[0] != '-')
        return !is_value;
    if (is_long_option(word, "retain-symbols-file", "ret")) {
        filter->drops_next = !strchr(word, '=');
        return false;
    }
    /* -x, or --discard-all, drops static functions. */
    return !word_is_one_of(word, "-s -S -x") && !is_long_option(word, "strip-all", "strip-a") &&
           !is_long_option(word, "strip-debug", "strip-de") &&
           !is_long_option(word, "discard-all", "discard-a");
}

static void filter_response_file(struct strip_filter *filter, char **word)
{
    char **words = words_expand((char *[]){(char *)"ld", *word, NULL});
    int count = countargv(words);
    int kept = 1;
    for (int i = 1; i < count; i++) {
        if (keeps_option(filter, words[i]))
            words[kept++] = words[i];
        else
            free(words[i]);
    }
    words[kept] = NULL;
    char *replacement = kept < count ? words_as_response_file(words + 1) : NULL;
    if (replacement) {
        free(*word);
        *word = replacement;
        filter->has_dropped = true;
    } else if (kept < count) {
        filter->failure = errno;
    }
    freeargv(words);
}

bool strip_filter_word(struct strip_filter *filter, char **word)
{
    if (**word == '@') {
        filter_response_file(filter, word);
        return true;
    }
    bool is_kept = keeps_option(filter, *word);
    filter->has_dropped |= !is_kept;
    return is_kept;
}

bool strip_filter_list(struct strip_filter *filter, char **list)
{
    char *kept = xstrdup("-Wl");
    for (char *rest = *list + strlen("-Wl,"); rest;) {
        char *word = xstrdup(strsep(&rest, ","));
        if (strip_filter_word(filter, &word))
            kept = reconcat(kept, kept, ",", word, NULL);
        free(word);
    }
    free(*list);
    *list = kept;
    return strchr(kept, ',') != NULL;
}
