#include "run/slow.h"

#include "cli/zone_names.h"
#include "run/program.h"
#include "source/steer.h"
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
    fail(error, "slow calls can be kept for at most %d zones and functions.", SLOW_RULES_MAX);
    return advise(error, "Name fewer; the timeline of a slow call shows those inside it.");
}

bool slow_request_add(struct slow_rules *request, const char *text, struct error *error)
{
    if (slow_rules_are_valid(text))
        return slow_rules_add(request, text) || refuse_too_many(error);
    fail(error, "'%s' is not a limit for slow calls.", text);
    return advise(error, "Give a zone's name and a duration with its unit, such as frame=20ms.");
}

static void write_rule(FILE *to, const struct slow_rule *rule)
{
    if (rule->size > 0)
        fprintf(to, "@%x+%x:", rule->offset, rule->size);
    fprintf(to, "%s=%" PRIu64 ".%03" PRIu64 "us,", rule->name, rule->ns / 1000, rule->ns % 1000);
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
            struct slow_rule by_code = {rule->ns, (uint32_t)function->offset,
                                        (uint32_t)function->size, ""};
            snprintf(by_code.name, sizeof by_code.name, "%s", symbol_table_build_id(&table).text);
            write_rule(writer->to, &by_code);
            writer->count++;
        }
    }
    symbol_table_close(&table);
}

/* Returns a string to free, or NULL. `command` is where to look for the functions. */
static char *rules_as_text(const struct slow_rules *request, char **command, struct error *error)
{
    char *text = NULL;
    size_t size;
    struct rule_writer writer = {request, open_memstream(&text, &size), request->count};
    if (!writer.to) {
        fail_for_memory(error);
        return NULL;
    }
    if (command)
        program_visit_profiled_parts(command,
                                     (struct binary_visitor){write_rules_for_functions, &writer});
    for (const struct slow_rule *rule = request->at; rule < request->at + request->count; rule++)
        write_rule(writer.to, rule);
    if ((fclose(writer.to) == 0 || fail_for_memory(error)) &&
        (writer.count <= SLOW_RULES_MAX || refuse_too_many(error)))
        return text;
    free(text);
    return NULL;
}

bool slow_request_export(const struct slow_rules *request, char **command, struct error *error)
{
    if (request->count == 0)
        return true;
    char *text = rules_as_text(request, command, error);
    bool is_set = text && (setenv("LAPSE_SLOW", text, true) == 0 || fail_for_memory(error));
    free(text);
    return is_set;
}

/* The process may not have read the last rules that it was sent, so those stay. */
static bool add_to_live_rules(struct region_live *live, const char *added, struct error *error)
{
    char old[sizeof live->slow_rules + 1] = "";
    struct slow_rules rules = {0};
    memcpy(old, live->slow_rules, sizeof live->slow_rules);
    slow_rules_add(&rules, old);
    char *text = slow_rules_add(&rules, added) || refuse_too_many(error)
                     ? rules_as_text(&rules, NULL, error)
                     : NULL;
    bool fits = text && strlen(text) < sizeof live->slow_rules;
    if (fits) {
        uint32_t serial = load_acquire(&live->slow_rules_serial) | 1;
        store_release(&live->slow_rules_serial, serial);
        for (size_t i = 0; i <= strlen(text); i++)
            store_release(&live->slow_rules[i], text[i]);
        store_release(&live->slow_rules_serial, serial + 1);
    } else if (text) {
        fail(error, "a running process has room for %zu bytes of such limits.",
             sizeof live->slow_rules);
        advise(error, "Name fewer zones, or start the program with `lapse run --slow`.");
    }
    free(text);
    return fits;
}

bool slow_request_send(const struct slow_rules *request, const struct mapped *mapped,
                       struct error *error)
{
    char program[64];
    if (mapped_header(mapped)->version < 3) {
        fail(error, "%s is linked with a lapse that takes these limits only at its start.",
             mapped->label);
        return advise(error, "Link it with this one, or start it with LAPSE_SLOW.");
    }
    snprintf(program, sizeof program, "/proc/%u/exe", mapped->writer_pid);
    char *text = rules_as_text(request, (char *[]){program, NULL}, error);
    void *bytes = text ? mapped_open_for_writing(
                             mapped, REGION_LIVE_OFFSET + sizeof(struct region_live), error)
                       : NULL;
    bool is_added =
        bytes && add_to_live_rules(REGION_AT(region_live, bytes, REGION_LIVE_OFFSET), text, error);
    free(text);
    return bytes && mapped_finish_writing(mapped, bytes, error) && is_added &&
           steer_timeline(mapped, true, error);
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

/* Returns a flag for each zone, to be freed. If the rule names none, it says so and returns NULL.
 */
static bool *zones_of_rule(const struct slow_rule *rule, const struct profile *profile)
{
    struct error note;
    bool *chosen = zones_choose(profile, rule->name, &note);
    if (chosen)
        return chosen;
    const char *closest = zone_name_closest_to(profile, rule->name);
    fail(&note, "'%s' has a limit for slow calls, but the program has entered no such zone.",
         rule->name);
    if (closest)
        advise(&note, "Did you mean '%s'?", closest);
    else
        advise(&note, "Give the name as the report shows it, or a glob.");
    error_print(&note);
    return NULL;
}

void slow_request_check_names(const struct slow_rules *request, const struct profile *profile)
{
    for (uint32_t i = 0; i < request->count; i++)
        free(zones_of_rule(&request->at[i], profile));
}

void slow_request_check(const struct slow_rules *request, const struct profile *profile)
{
    for (const struct slow_rule *rule = request->at; rule < request->at + request->count; rule++) {
        bool *chosen = zones_of_rule(rule, profile);
        if (chosen && missed_a_function(rule, profile, chosen)) {
            struct error note;
            fail(&note,
                 "the slow calls of '%s' were not kept: its program or library was not "
                 "known when the run began.",
                 rule->name);
            advise(&note, "Run that program itself under `lapse run`, or link it with -rdynamic.");
            error_print(&note);
        }
        free(chosen);
    }
}
