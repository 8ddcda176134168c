/* Keeps users' text from being read as GitHub-flavoured Markdown. */
#ifndef LAPSE_FORMATS_MARKDOWN_H
#define LAPSE_FORMATS_MARKDOWN_H

#include <stdio.h>

/* What is written to the new stream reaches `to` as plain text. Returns NULL if memory runs out. */
FILE *markdown_open_escaped(FILE *to);

#endif
