#include "profile/measure.h"

#include <stdio.h>

uint32_t measure_column(const struct profile_process *process, const char *name)
{
    for (uint32_t i = 0; i < process->measures.count; i++)
        if (strcmp(process->measures.at[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

uint32_t measure_column_in_part(const struct profile_process *process)
{
    uint32_t column = measure_column(process, CALLS_NAME);
    return column != NO_INDEX && (process->measures.at[column].known & KNOWN_IN_PART) ? column
                                                                                      : NO_INDEX;
}

bool measures_add_recorded(struct profile_process *process)
{
    struct measure time = {
        TIME_NAME, "", process->facts.clock == CLOCK_KIND_TICK ? QUALITY_SAMPLED : QUALITY_EXACT,
        .known = KNOWN_ON_PATHS | KNOWN_ON_TRACKS};
    const struct measure calls = {CALLS_NAME, CALLS_NAME, .known = KNOWN_ON_PATHS,
                                  .is_repeatable = true};
    const struct measure bytes = {BYTES_NAME, BYTES_NAME, .known = KNOWN_ON_PATHS,
                                  .is_repeatable = true};
    memcpy(time.unit, process->facts.unit, sizeof time.unit);
    strcpy(process->engine, "zones");
    return ARRAY_APPEND(process->measures, time) && ARRAY_APPEND(process->measures, calls) &&
           ARRAY_APPEND(process->measures, bytes);
}

/* A colon or slash may follow the first letter too, as in perf's `cycles:u`. */
void measure_clean_word(char *word, size_t size)
{
    word[size - 1] = '\0';
    for (char *at = word; *at; at++)
        if (!unit_name_allows(*at, at == word) && (at == word || (*at != ':' && *at != '/')))
            *at = '_';
}

void measure_clean(struct measure *measure)
{
    measure_clean_word(measure->name, sizeof measure->name);
    measure_clean_word(measure->unit, sizeof measure->unit);
}

bool measure_is_counted_by_valgrind(const char *name)
{
    char spaced[MEASURE_NAME_SIZE + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    return strstr(" Ir Dr Dw I1mr D1mr D1mw I2mr D2mr D2mw ILmr DLmr DLmw ILdmr DLdmr DLdmw Bc Bcm "
                  "Bi Bim Ge sysCount AcCost1 AcCost2 SpLoss1 SpLoss2 ",
                  spaced) != NULL;
}

uint64_t measure_of_process(const struct profile *profile, const struct profile_process *process,
                            const struct measure *measure)
{
    uint32_t column = measure_column(process, measure->name);
    bool is_in_part = column == measure_column_in_part(process);
    uint64_t all = 0;
    for (uint32_t at = 0; column != NO_INDEX && at < process->thread_count; at++) {
        const struct profile_thread *thread = &profile->threads.at[process->first_thread + at];
        for (uint32_t i = 0; i < thread->steps.count; i++)
            measure_combine(measure, &all, step_figures(thread, i)[column]);
        for (uint32_t i = 0; is_in_part && i < thread->spots.count; i++)
            if (thread->spots.at[i].kind == SPOT_ZONE)
                measure_combine(measure, &all, spot_figures(thread, i)[column]);
    }
    return process_figure(process, column, all);
}

const struct measure *profile_measure(const struct profile *profile)
{
    static const struct measure of_nothing = {TIME_NAME, .known = KNOWN_ON_PATHS | KNOWN_ON_TRACKS};
    const struct profile_process *first = profile->processes.at;
    if (profile->processes.count == 0)
        return &of_nothing;
    for (uint32_t i = 0; profile->event[0] && i < profile->processes.count; i++) {
        uint32_t column = measure_column(&first[i], profile->event);
        if (column != NO_INDEX)
            return &first[i].measures.at[column];
    }
    return &first->measures.at[first->usual_column];
}

struct profile profile_showing(const struct profile *profile, const char *event)
{
    struct profile showing = *profile;
    snprintf(showing.event, sizeof showing.event, "%s", event);
    return showing;
}
