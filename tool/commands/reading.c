#include "commands/reading.h"

struct source_options reading_options(const struct invocation *invocation, unsigned needs)
{
    return (struct source_options){.event = option_named(invocation, "event"),
                                   .zone = option_named(invocation, "zone"),
                                   .shows_inlined = option_named(invocation, "inlined") != NULL,
                                   .keeps_lines = needs & NEEDS_LINES,
                                   .keeps_all_measures = needs & NEEDS_ALL_MEASURES};
}

bool reading_parse_watching(const struct invocation *invocation, struct source_options *options,
                            struct error *error)
{
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < invocation->command->option_count; i++) {
        const char *name = invocation->command->options[i].name;
        if (strcmp(name, "for") == 0)
            succeeded = option_duration(invocation, i, &options->stretch_ns, error);
        else if (strcmp(name, "rate") == 0)
            succeeded = option_number(invocation, i, 1, &options->rate, error);
    }
    return succeeded;
}

bool reading_correct(const struct invocation *invocation, struct profile *profile,
                     struct error *error)
{
    return !option_named(invocation, "corrected") || own_cost_take_out(profile, error);
}

bool reading_show(const struct invocation *invocation, const char *source, unsigned needs,
                  struct profile *profile, struct error *error)
{
    struct source_options options = reading_options(invocation, needs);
    return reading_parse_watching(invocation, &options, error) &&
           source_read(source, options, profile, error) &&
           reading_correct(invocation, profile, error);
}

bool reading_keep(const struct invocation *invocation, const char *source, struct profile *profile,
                  struct error *error)
{
    if (!reading_show(invocation, source, NEEDS_LINES | NEEDS_ALL_MEASURES, profile, error))
        return false;
    for (uint32_t i = 0; i < profile->processes.count; i++) {
        uint32_t column = measure_column(&profile->processes.at[i], profile->event);
        if (column != NO_INDEX)
            profile->processes.at[i].usual_column = column;
    }
    return true;
}
