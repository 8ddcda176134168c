/* A plugin with its own copy of the library, and more thread-local data than initial-exec allows.
 */
#include <lapse.h>

static __thread volatile char scratch[4096];

void plugin_work(void)
{
    LAPSE_ZONE(PLUGIN_NAME);
    scratch[0]++;
}
