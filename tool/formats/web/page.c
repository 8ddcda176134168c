#include "formats/web/page.h"

bool web_page_check(struct error *error)
{
    if (web_page_size > 0)
        return true;
    fail(error, "this lapse was built without the web view.");
    return advise(error, "Install Node.js and npm, and build it again with -DLAPSE_WEB=ON.");
}
