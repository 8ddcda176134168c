/* A plugin with its own copy of the library, and more thread-local data than initial-exec allows.
 */
#include <lapse.h>

static __thread volatile char scratch[4096];

void plugin_work(void)
{
    LAPSE_ZONE(PLUGIN_NAME);
    scratch[0]++;
}

static uint64_t read_plugins_clock(void)
{
    return (uint64_t)scratch[0];
}

static void print_for_plugin(const char *line, void *context)
{
    puts(line);
}

int plugin_supply_callbacks(void)
{
    lapse_set_sink(print_for_plugin, NULL);
    return lapse_use_clock(read_plugins_clock, 1000000000);
}
