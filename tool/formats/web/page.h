/* The web view's page, which the build makes from web/. */
#ifndef LAPSE_FORMATS_WEB_PAGE_H
#define LAPSE_FORMATS_WEB_PAGE_H

#include "cli/error.h"

extern const unsigned char web_page[];
extern const size_t web_page_size; /* 0 in a build without it */

/* Fails in a build that has no page. */
bool web_page_check(struct error *error);

#endif
