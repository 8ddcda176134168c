#include "run/slow.h"

#include "cli/zone_names.h"
#include "run/program.h"
#include "symbols/function_match.h"
#include "symbols/symbol_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct rule_writer {
    const struct slow_rules *request;
    FILE *to;
    uint32_t count;
};

static bool refuse_too_many(struct error *error)
{
    fail(error, "--slow names more than %d zones and functions.", SLOW_RULES_MAX);
    return advise(error, "Name fewer; the timeline of a slow call shows those inside it.");
}

bool slow_request_add(struct slow_rules *request, const char *text, struct error *error)
{
    if (slow_rules_are_valid(text))
        return slow_rules_add(request, text) || refuse_too_many(error);
    fail(error, "'%s' is not a limit for slow calls.", text);
    return advise(error, "Give a zone's name and a duration with its unit, such as frame=20ms.");
}

static void write_rules_for_functions(const char *path, void *context)
{
    struct rule_writer *writer = context;
    struct symbol_table table;
    struct error ignored;
    bool is_open = symbol_table_open(&table, path, &ignored);
    bool has_hooks = false;
    for (uint32_t i = 0; is_open && i < table.functions.count; i++)
        has_hooks |= strcmp(table.functions.at[i].name, "__lapse_enter__") == 0;
    for (uint32_t i = 0; has_hooks && i < table.functions.count; i++) {
        const struct symbol *function = &table.functions.at[i];
        for (uint32_t at = 0; at < writer->request->count && !strstr(function->name, ".cold");
             at++) {
            const struct slow_rule *rule = &writer->request->at[at];
            if (!function_matches(&table, function, rule->name))
                continue;
            fprintf(writer->to, "@%" PRIx64 "+%" PRIx64 ":%s=%" PRIu64 ".%03" PRIu64 "us,",
                    function->offset, function->size, symbol_table_build_id(&table).text,
                    rule->ns / 1000, rule->ns % 1000);
            writer->count++;
        }
    }
    symbol_table_close(&table);
}

bool slow_request_export(const struct slow_rules *request, char **command, struct error *error)
{
    char *text = NULL;
    size_t size;
    if (request->count == 0)
        return true;
    struct rule_writer writer = {request, open_memstream(&text, &size), request->count};
    if (!writer.to)
        return fail_for_memory(error);
    program_visit_profiled_parts(command,
                                 (struct binary_visitor){write_rules_for_functions, &writer});
    for (const struct slow_rule *rule = request->at; rule < request->at + request->count; rule++)
        fprintf(writer.to, "%s=%" PRIu64 ".%03" PRIu64 "us,", rule->name, rule->ns / 1000,
                rule->ns % 1000);
    bool is_set = fclose(writer.to) == 0 && setenv("LAPSE_SLOW", text, true) == 0;
    free(text);
    return (is_set || fail_for_memory(error)) &&
           (writer.count <= SLOW_RULES_MAX || refuse_too_many(error));
}

/* Whether a function had a call well over the limit in a process that kept none at all. */
static bool missed_a_function(const struct slow_rule *rule, const struct profile *profile,
                              const bool *chosen)
{
    for (uint32_t at = 0; at < profile->threads.count; at++) {
        const struct profile_thread *thread = &profile->threads.at[at];
        const struct profile_process *process = &profile->processes.at[thread->process];
        bool kept_any = false;
        for (uint32_t i = 0; !kept_any && i < process->timelines.count; i++)
            kept_any = process->timelines.at[i].is_slow_call;
        for (uint32_t i = 0; !kept_any && i < thread->tallies.count; i++) {
            const struct profile_tally *tally = &thread->tallies.at[i];
            if (profile->zones.at[tally->zone].kind == ZONE_SYMBOL &&
                profile_ticks_to_ns(process, tally->max_ticks) > rule->ns + rule->ns / 8 &&
                chosen[tally->zone])
                return true;
        }
    }
    return false;
}

void slow_request_check(const struct slow_rules *request, const struct profile *profile)
{
    for (const struct slow_rule *rule = request->at; rule < request->at + request->count; rule++) {
        struct error note;
        bool *chosen = zones_choose(profile, rule->name, &note);
        bool is_known = chosen != NULL;
        bool was_missed = is_known && missed_a_function(rule, profile, chosen);
        free(chosen);
        if (!is_known) {
            const char *closest = zone_name_closest_to(profile, rule->name);
            fail(&note, "--slow names '%s', but the program entered no such zone.", rule->name);
            if (closest)
                advise(&note, "Did you mean '%s'?", closest);
            else
                advise(&note, "Give the name as the report shows it, or a glob.");
        } else if (was_missed) {
            fail(&note,
                 "the slow calls of '%s' were not kept: its program or library was not "
                 "known when the run began.",
                 rule->name);
            advise(&note, "Run that program itself under `lapse run`, or link it with -rdynamic.");
        } else {
            continue;
        }
        error_print(&note);
    }
}
