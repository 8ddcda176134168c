/* Keeps users' text from being read as GitHub-flavoured Markdown. */
#ifndef LAPSE_FORMATS_MARKDOWN_H
#define LAPSE_FORMATS_MARKDOWN_H

#include "view/sheet.h"

/* Or a sheet of plain text. Returns false if memory runs out, and then there is nothing to close.
 */
bool markdown_open_sheet(struct sheet *sheet, FILE *to, bool as_markdown);
void markdown_close_sheet(struct sheet sheet);

#endif
