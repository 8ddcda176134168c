#include "analysis/diff.h"

#include "analysis/statistics.h"
#include "cli/command.h"
#include "os/os.h"
#include "profile/arithmetic.h"
#include "view/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const diff_figure_names[] = {"self", "total", "calls", "bandwidth"};
const char *const diff_verdict_names[] = {"unknown", "same", "noise",   "slower",
                                          "faster",  "new",  "vanished"};

static bool keep_figures(struct diff *diff, struct diff_run *run, const struct profile *profile)
{
    struct summary summary = {0};
    bool succeeded = summary_build(&summary, profile, 0, profile->threads.count) &&
                     ARRAY_FILL(run->zones, profile->zones.count);
    for (uint32_t i = 1; succeeded && i < summary.zones.count; i++)
        run->zones.at[summary.zones.at[i].id] = summary.zones.at[i].figures;
    succeeded = succeeded && diff_run_note_counts(run, &summary);
    if (succeeded)
        run->in_zones = summary.nodes.at[0].figures.total;
    if (succeeded && profile_is_sampled(profile)) {
        run->per_sample = (double)run->in_zones / (double)larger_of(profile_samples(profile), 1);
        diff->is_sampled = true;
    }
    diff->measure = *profile_measure(profile);
    diff->is_noisy |= !diff->measure.is_repeatable;
    diff->lacks_calls |= !summary.has_calls;
    diff->is_of_counts |= summary_shows_counts(&summary);
    summary_free(&summary);
    return succeeded;
}

bool diff_add_run(struct diff *diff, uint32_t side)
{
    struct diff_run *run = ARRAY_ADD(diff->runs[side]);
    bool succeeded = run && zone_match_add(&diff->match, &diff->profile, side) &&
                     keep_figures(diff, run, &diff->profile);
    profile_keep_processes(&diff->profile, 0);
    return succeeded;
}

bool diff_add_run_apart(struct diff *diff, uint32_t side, const struct profile *profile,
                        uint32_t first_zone)
{
    struct diff_run *run = ARRAY_ADD(diff->runs[side]);
    struct diff_run moved = {0};
    if (!run || !keep_figures(diff, run, profile) ||
        !ARRAY_FILL(moved.zones, diff->profile.zones.count))
        return false;
    for (uint32_t i = 0; moved.zones.count > 0 && i < run->zones.count; i++) {
        uint32_t zone = diff->match.same_as.at[first_zone + i];
        if (diff_run_has_seen(&run->zones.at[i])) {
            moved.zones.at[zone] = run->zones.at[i];
            diff->match.sides.at[zone] |= (uint8_t)(1 << side);
        }
    }
    free(run->zones.at);
    run->zones = moved.zones;
    return true;
}

/* Gives the figures of a file in another folder to the zone that it was paired with. */
static bool move_paired_figures(const struct zone_match *match, struct diff_run *run, uint32_t side)
{
    if (!ARRAY_FILL(run->zones, match->same_as.count))
        return false;
    for (uint32_t i = 0; i < match->same_as.count; i++) {
        if (match->same_as.at[i] != i && match->sides.at[i] == 1 << side) {
            run->zones.at[match->same_as.at[i]] = run->zones.at[i];
            run->zones.at[i] = (struct figures){0};
        }
    }
    return true;
}

/* For a bandwidth, the bytes. */
static double measure_of(const struct figures *figures, enum compared_figure measure)
{
    const uint64_t values[COMPARED_FIGURES] = {figures->self, figures->total, figures->calls,
                                               figures->bytes};
    return (double)values[measure];
}

enum scope { SCOPE_SMALL_ZONE, SCOPE_LARGE_ZONE, SCOPE_WHOLE, SCOPES };

/* The risk of a false finding is shared out, so that it holds for all zones together. */
struct judge {
    struct diff *diff;
    double *samples;
    enum count_kind *counts;         /* by zone */
    double risks[SCOPES];            /* of one figure */
    ARRAY_OF(double) limits[SCOPES]; /* for those, by degrees of freedom; 0 until needed */
    double normal_limits[SCOPES];    /* for those, where the variance is known */
};

/* NO_INDEX is all the time in zones. */
static struct estimate estimate_side(const struct judge *judge, uint32_t side, uint32_t zone,
                                     enum compared_figure measure)
{
    const struct diff_run *runs = judge->diff->runs[side].at;
    uint32_t count = judge->diff->runs[side].count;
    for (uint32_t i = 0; i < count; i++)
        judge->samples[i] = zone == NO_INDEX ? (double)runs[i].in_zones
                                             : measure_of(&runs[i].zones.at[zone], measure);
    return estimate_typical(judge->samples, count);
}

static double margin_of(struct judge *judge, struct estimate difference, enum scope scope)
{
    if (judge->diff->certainty != CERTAINTY_INTERVAL)
        return judge->diff->certainty == CERTAINTY_EXACT ? 0 : NAN;
    double *limit = &judge->limits[scope].at[difference.freedom];
    if (*limit == 0)
        *limit = student_limit(judge->risks[scope], difference.freedom);
    return *limit * sqrt(difference.variance);
}

/* These hold what sampling could not place in a function, so only the whole answers for them. */
static bool is_added_row(const struct diff *diff, uint32_t zone)
{
    return (diff->is_sampled || diff->is_of_counts) && zone != NO_INDEX &&
           find_choice("(kernel)|(lapse)|(truncated)|(unsampled)",
                       profile_zone_name(&diff->profile, zone).bytes, &(uint32_t){0});
}

/* The variance that the chance of where samples fall gives to one side's figure. */
static double sampling_variance(const struct diff *diff, uint32_t side, uint32_t zone,
                                double figure)
{
    enum { LONGEST_KERNEL_TICK_NS = 10000000 };
    double runs = diff->runs[side].count;
    double per_sample = 0;
    double whole = 0;
    for (uint32_t i = 0; i < diff->runs[side].count; i++) {
        per_sample += diff->runs[side].at[i].per_sample / runs;
        whole += (double)diff->runs[side].at[i].in_zones / runs;
    }
    /* The kernel tells its own time from the program's only at its tick. */
    if (is_added_row(diff, zone) && !diff->measure.unit[0])
        per_sample = fmax(per_sample, LONGEST_KERNEL_TICK_NS);
    /* A count's variance is the count, and a function without a sample just missed its first. */
    double variance = fmax(figure, per_sample) * per_sample / runs;
    /*
     * Repeated runs show their own noise, so this is only a floor for runs that agree by luck. A
     * single run must also allow for samples of unequal weight, since its first seconds have more.
     */
    return variance * (diff->certainty == CERTAINTY_INTERVAL ? fmax(0, 1 - figure / whole) : 2);
}

static struct change measure_change(struct judge *judge, uint32_t zone,
                                    enum compared_figure measure, enum scope scope)
{
    struct estimate before = estimate_side(judge, SIDE_BEFORE, zone, measure);
    struct estimate after = estimate_side(judge, SIDE_AFTER, zone, measure);
    double margin = margin_of(judge, estimate_difference(before, after), scope);
    if (judge->diff->is_sampled && measure <= COMPARED_TOTAL) {
        double variance = sampling_variance(judge->diff, SIDE_BEFORE, zone, before.value) +
                          sampling_variance(judge->diff, SIDE_AFTER, zone, after.value);
        margin = fmax(margin, judge->normal_limits[scope] * sqrt(variance));
    }
    return (struct change){{before.value, after.value}, margin};
}

/* From the typical bytes and total, so that it agrees with the times beside it. */
static void turn_bytes_into_bandwidth(const struct diff *diff, struct diff_row *row)
{
    struct change *change = &row->changes[COMPARED_BANDWIDTH];
    change->margin = NAN;
    for (uint32_t side = 0; side < SIDES; side++) {
        double seconds = row->changes[COMPARED_TOTAL].typical[side] / (double)NS_PER_SECOND;
        bool is_known = change->typical[side] > 0 && seconds > 0 && !diff->measure.unit[0];
        change->typical[side] = is_known ? change->typical[side] / seconds : NAN;
    }
}

/* Thousands of tiny zones must not blunt the gate, so each scope has a fixed part of the risk. */
static void share_risk(struct judge *judge, const uint32_t zone_counts[SCOPE_WHOLE])
{
    enum { NEARLY_NORMAL_FREEDOM = 1000 };
    static const double parts[SCOPES] = {0.1, 0.8, 0.1};
    for (int scope = 0; scope < SCOPES; scope++) {
        /* A zone has a self and a total to judge. */
        double figures = scope == SCOPE_WHOLE ? 1 : 2 * fmax(zone_counts[scope], 1);
        judge->risks[scope] = (1 - DIFF_CONFIDENCE) * parts[scope] / figures;
        judge->normal_limits[scope] = student_limit(judge->risks[scope], NEARLY_NORMAL_FREEDOM);
    }
}

static enum scope scope_of(const struct diff_row *row)
{
    return row->is_large ? SCOPE_LARGE_ZONE : SCOPE_SMALL_ZONE;
}

/* A comparison of counts makes each run's whole anew, from the calls that can be compared. */
static bool settle_calls(struct judge *judge)
{
    struct diff *diff = judge->diff;
    judge->counts = calloc((size_t)diff->match.same_as.count + 1, sizeof *judge->counts);
    for (uint32_t side = 0; diff->is_of_counts && side < SIDES; side++)
        for (uint32_t i = 0; i < diff->runs[side].count; i++)
            diff->runs[side].at[i].in_zones = 0;
    for (uint32_t zone = 0; judge->counts && zone < diff->match.same_as.count; zone++)
        if (!is_added_row(diff, zone))
            judge->counts[zone] =
                diff_runs_settle_calls(diff->runs, &diff->profile, zone, diff->is_of_counts);
    return judge->counts != NULL;
}

static bool list_zones(struct judge *judge)
{
    struct diff *diff = judge->diff;
    uint32_t counts[SCOPE_WHOLE] = {0, 0};
    const double wholes[SIDES] = {estimate_side(judge, SIDE_BEFORE, NO_INDEX, COMPARED_TOTAL).value,
                                  estimate_side(judge, SIDE_AFTER, NO_INDEX, COMPARED_TOTAL).value};
    for (uint32_t zone = 0; zone < diff->match.same_as.count; zone++) {
        struct diff_row row = {.zone = zone, .count = judge->counts[zone]};
        for (uint32_t side = 0; side < SIDES; side++) {
            row.is_on[side] = !count_is_comparable(row.count);
            for (uint32_t i = 0; i < diff->runs[side].count; i++) {
                const struct figures *figures = &diff->runs[side].at[i].zones.at[zone];
                row.is_on[side] |= figures->calls > 0 || figures->total > 0;
            }
            double total = estimate_side(judge, side, zone, COMPARED_TOTAL).value;
            row.is_large |= total > 0 && total / wholes[side] >= DIFF_LARGE_SHARE;
        }
        if (!row.is_on[SIDE_BEFORE] && !row.is_on[SIDE_AFTER])
            continue;
        row.is_large &= !is_added_row(diff, zone);
        counts[scope_of(&row)]++;
        if (!ARRAY_APPEND(diff->rows, row))
            return false;
    }
    share_risk(judge, counts);
    return true;
}

static enum verdict verdict_of(const struct diff *diff, const struct diff_row *row)
{
    const struct change *judged[] = {&row->changes[COMPARED_TOTAL], &row->changes[COMPARED_SELF]};
    if (!count_is_comparable(row->count))
        return VERDICT_UNKNOWN;
    if (!row->is_on[SIDE_BEFORE] || !row->is_on[SIDE_AFTER]) {
        /* Samples miss a small function by chance. */
        if (diff->is_sampled && fabs(change_amount(judged[0])) <= judged[0]->margin)
            return VERDICT_NOISE;
        return row->is_on[SIDE_AFTER] ? VERDICT_NEW : VERDICT_VANISHED;
    }
    for (size_t i = 0; i < COUNT_OF(judged); i++) {
        if (!(fabs(change_amount(judged[i])) > judged[i]->margin))
            continue;
        /* What is past the noise of sampling may still be the machine's. */
        if (diff->certainty == CERTAINTY_NONE)
            return VERDICT_UNKNOWN;
        return change_amount(judged[i]) > 0 ? VERDICT_SLOWER : VERDICT_FASTER;
    }
    if (change_amount(judged[0]) == 0 && change_amount(judged[1]) == 0)
        return VERDICT_SAME;
    return isnan(judged[0]->margin) ? VERDICT_UNKNOWN : VERDICT_NOISE;
}

static bool passes_limit(const struct change *change, double percent)
{
    double amount = change_amount(change);
    return 100 * amount > percent * change->typical[SIDE_BEFORE] && !(amount <= change->margin);
}

/* What is unknown comes after what is the same. */
static double size_of_change(const struct change *change)
{
    return isnan(change_amount(change)) ? -1 : fabs(change_amount(change));
}

static int largest_change_first(const void *left, const void *right)
{
    const struct diff_row *a = left;
    const struct diff_row *b = right;
    for (int measure = 0; measure <= COMPARED_CALLS; measure++) {
        double excess = size_of_change(&a->changes[measure]) - size_of_change(&b->changes[measure]);
        if (fabs(excess) > 0)
            return excess > 0 ? -1 : 1;
    }
    return compare_numbers(a->zone, b->zone);
}

/* A zone that was joined to one of the other side has no row, and needs no telling apart. */
static bool label_rows(struct diff *diff)
{
    bool *has_row = calloc(diff->profile.zones.count + 1, sizeof *has_row);
    for (uint32_t i = 0; has_row && i < diff->rows.count; i++)
        has_row[diff->rows.at[i].zone] = true;
    bool succeeded = has_row && zone_labels_build(&diff->labels, &diff->profile, has_row);
    free(has_row);
    return succeeded;
}

static bool is_always_past_limit(const struct diff *diff)
{
    uint64_t most_before = 0;
    uint64_t least_after = UINT64_MAX;
    for (uint32_t i = 0; i < diff->runs[SIDE_BEFORE].count; i++)
        most_before = larger_of(most_before, diff->runs[SIDE_BEFORE].at[i].in_zones);
    for (uint32_t i = 0; i < diff->runs[SIDE_AFTER].count; i++)
        least_after = smaller_of(least_after, diff->runs[SIDE_AFTER].at[i].in_zones);
    return passes_limit(&(struct change){{(double)most_before, (double)least_after}, 0},
                        diff->gate_percent);
}

static bool is_past_limit_within_noise(const struct change *change, double percent)
{
    return change_percent(change, change_amount(change)) > percent &&
           !passes_limit(change, percent);
}

static void judge_whole(struct judge *judge)
{
    struct diff *diff = judge->diff;
    diff->whole = measure_change(judge, NO_INDEX, COMPARED_TOTAL, SCOPE_WHOLE);
    diff->whole_fails_gate = passes_limit(&diff->whole, diff->gate_percent);
    diff->needs_more_runs = diff->certainty == CERTAINTY_INTERVAL && !diff->whole_fails_gate &&
                            is_always_past_limit(diff);
    diff->failures += diff->whole_fails_gate;
    diff->doubts += is_past_limit_within_noise(&diff->whole, diff->gate_percent);
}

static void forget_unknown_calls(const struct diff *diff, struct diff_row *row)
{
    struct change *calls = &row->changes[COMPARED_CALLS];
    for (uint32_t side = 0; side < SIDES; side++)
        for (uint32_t i = 0; i < diff->runs[side].count; i++)
            if (diff->lacks_calls || diff->runs[side].at[i].zones.at[row->zone].lacks_calls)
                calls->typical[side] = calls->margin = NAN;
    if (!count_is_comparable(row->count))
        row->changes[COMPARED_SELF] = row->changes[COMPARED_TOTAL] = *calls;
}

static void judge_rows(struct judge *judge)
{
    struct diff *diff = judge->diff;
    judge_whole(judge);
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        struct diff_row *row = &diff->rows.at[i];
        for (int measure = 0; measure < COMPARED_FIGURES; measure++)
            row->changes[measure] =
                measure_change(judge, row->zone, (enum compared_figure)measure, scope_of(row));
        turn_bytes_into_bandwidth(diff, row);
        forget_unknown_calls(diff, row);
        diff->uncounted += !count_is_comparable(row->count);
        row->verdict = verdict_of(diff, row);
        bool calls_fail = diff_is_of_calls(diff) &&
                          passes_limit(&row->changes[COMPARED_SELF], diff->gate_percent);
        row->gated = calls_fail ? COMPARED_SELF : COMPARED_TOTAL;
        const struct change *gated = &row->changes[row->gated];
        /* A new zone may only have been renamed, so it is judged by the whole. */
        bool is_new = row->verdict == VERDICT_NEW;
        row->fails_gate = row->is_large && (is_new ? diff->whole_fails_gate
                                                   : passes_limit(gated, diff->gate_percent));
        diff->failures += row->fails_gate;
        diff->doubts +=
            row->is_large && !is_new && is_past_limit_within_noise(gated, diff->gate_percent);
    }
    if (diff->rows.count > 0)
        qsort(diff->rows.at, diff->rows.count, sizeof *diff->rows.at, largest_change_first);
}

bool diff_compare(struct diff *diff, double gate_percent)
{
    uint32_t runs = diff->runs[SIDE_BEFORE].count + diff->runs[SIDE_AFTER].count;
    bool is_repeated = diff->runs[SIDE_BEFORE].count > 1 && diff->runs[SIDE_AFTER].count > 1;
    struct judge judge = {.diff = diff, .samples = calloc(runs, sizeof(double))};
    diff->gate_percent = gate_percent;
    diff->certainty = is_repeated      ? CERTAINTY_INTERVAL
                      : diff->is_noisy ? CERTAINTY_NONE
                                       : CERTAINTY_EXACT;
    bool succeeded = judge.samples && zone_match_across_folders(&diff->match, &diff->profile);
    for (int scope = 0; scope < SCOPES; scope++)
        succeeded = succeeded && ARRAY_FILL(judge.limits[scope], runs);
    for (uint32_t side = 0; side < SIDES; side++)
        for (uint32_t i = 0; succeeded && i < diff->runs[side].count; i++)
            succeeded = move_paired_figures(&diff->match, &diff->runs[side].at[i], side);
    succeeded = succeeded && settle_calls(&judge) && list_zones(&judge) && label_rows(diff);
    if (succeeded)
        judge_rows(&judge);
    free(judge.samples);
    free(judge.counts);
    for (int scope = 0; scope < SCOPES; scope++)
        free(judge.limits[scope].at);
    return succeeded;
}

void diff_free(struct diff *diff)
{
    for (uint32_t side = 0; side < SIDES; side++) {
        for (uint32_t i = 0; i < diff->runs[side].count; i++) {
            free(diff->runs[side].at[i].zones.at);
            index_map_free(&diff->runs[side].at[i].counted_binaries);
        }
        free(diff->runs[side].at);
    }
    free(diff->rows.at);
    zone_labels_free(&diff->labels);
    zone_match_free(&diff->match);
    profile_free(&diff->profile);
}
