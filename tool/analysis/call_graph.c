#include "analysis/call_graph.h"

#include "analysis/shares.h"
#include "view/rows.h"

#include <stdlib.h>

/* Parts of a zone's total: a rest that is named however small the zone, and a path that is drawn.
 */
#define NOTABLE_REST 0.1
#define NOTABLE_PATH 0.25

/* All the time that passes from one drawn zone to another in one way. It may become an edge. */
struct flow {
    struct drawn_edge edge;
    uint64_t heaviest_path;
    bool is_drawn;
};

/* A caller and a callee, and how much of their time no edge shows as yet. */
struct pair {
    uint32_t caller, callee;
    uint64_t unshown[REST_SIDES];
    uint64_t untraced; /* its share of the caller's */
};

/* How a node of the tree is reached from the nearest drawn zone above it, or from the root. */
struct approach {
    uint32_t from;
    uint32_t first_callee;
    uint32_t skipped;
    uint32_t flow; /* NO_INDEX if the node's time is in none of its own */
};

struct zone_ends {
    struct drawn_rest rests[REST_SIDES];
    uint64_t heaviest_in_rest[REST_SIDES];
    struct shares untraced; /* time that the tree lacks, for the calls that have none */
    uint32_t main_flow;     /* the heaviest that opens it, or NO_INDEX */
    double spent; /* in itself and its callees, which with recursion is more than its total */
    bool only_passes_on; /* nearly all its time is in one callee, so it says little */
    bool is_drawn;
};

struct connector {
    struct call_graph *graph;
    const struct summary *summary;
    double smallest; /* most zones and edges with less time are not drawn */
    bool failed;
    struct zone_ends *zones;
    struct approach *approaches; /* by node */
    ARRAY_OF(struct flow) flows;
    ARRAY_OF(struct pair) pairs;
    struct index_map flows_by_ends[EDGE_BACK + 1], pairs_by_ends;
};

static uint64_t key_of_ends(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

static uint64_t total_of(const struct connector *connector, uint32_t zone)
{
    return connector->summary->zones.at[zone].figures.total;
}

/* Adds the heaviest zones by one figure, until the graph has `limit`. */
static void add_heaviest(struct connector *connector, enum sort_key sort, uint32_t limit)
{
    struct rows rows = {{NULL, 0, 0}, 0};
    connector->failed |= !rows_build(&rows, connector->summary, &(struct row_query){.sort = sort});
    for (uint32_t i = 0; i < rows.list.count && connector->graph->zones.count < limit; i++) {
        const struct row *row = &rows.list.at[i];
        struct zone_ends *zone = &connector->zones[row->zone];
        if ((double)row->weight >= connector->smallest && !zone->is_drawn &&
            !zone->only_passes_on) {
            *zone = (struct zone_ends){.main_flow = NO_INDEX, .is_drawn = true};
            connector->failed |= !ARRAY_APPEND(connector->graph->zones, row->zone);
        }
    }
    rows_free(&rows);
}

/* Where there is no room for all, a chain of callers is drawn as one dotted edge. */
static void mark_chains(const struct summary *summary, struct zone_ends *marks, double smallest,
                        uint32_t limit)
{
    uint32_t wanted = 0;
    for (uint32_t i = 1; i < summary->zones.count; i++) {
        wanted += (double)summary->zones.at[i].figures.total >= smallest;
        marks[i].spent = (double)summary->zones.at[i].figures.self;
    }
    for (uint32_t i = 0; i < summary->edges.count; i++)
        marks[summary->edges.at[i].caller].spent += (double)summary->edges.at[i].figures.total;
    for (uint32_t i = 0; wanted > limit && i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (marks[edge->caller].spent - (double)edge->figures.total < smallest)
            marks[edge->caller].only_passes_on = true;
    }
    for (uint32_t i = 0; i < summary->edges.count; i++)
        if (summary->edges.at[i].caller == 0)
            marks[summary->edges.at[i].callee].only_passes_on = false;
}

/* These two return NULL if memory runs out. */
static struct flow *flow_for(struct connector *connector, uint32_t from, uint32_t to,
                             enum edge_kind kind)
{
    uint32_t *index = index_map_slot(&connector->flows_by_ends[kind], key_of_ends(from, to));
    struct flow flow = {.edge = {.from = from, .to = to, .kind = kind}};
    return ARRAY_APPEND_IF_NEW(connector->flows, index, flow) ? &connector->flows.at[*index] : NULL;
}

static struct pair *pair_for(struct connector *connector, uint32_t caller, uint32_t callee)
{
    uint32_t *index = index_map_slot(&connector->pairs_by_ends, key_of_ends(caller, callee));
    struct pair pair = {.caller = caller, .callee = callee};
    return ARRAY_APPEND_IF_NEW(connector->pairs, index, pair) ? &connector->pairs.at[*index] : NULL;
}

/* A call on a path that has no time of its own is one to a zone that was open already. */
static bool add_direct_calls(struct connector *connector, const struct summary_edge *edge)
{
    struct pair *pair = pair_for(connector, edge->caller, edge->callee);
    if (!pair)
        return false;
    pair->unshown[REST_OF_CALLERS] = pair->unshown[REST_OF_CALLEES] = edge->figures.total;
    if (!connector->zones[edge->caller].is_drawn || !connector->zones[edge->callee].is_drawn)
        return true;
    bool is_back = edge->caller == edge->callee && summary_shows_counts(connector->summary);
    is_back |= edge->figures.total == 0 && !edge->is_on_no_path;
    struct flow *flow =
        flow_for(connector, edge->caller, edge->callee, is_back ? EDGE_BACK : EDGE_DIRECT);
    if (!flow)
        return false;
    flow->edge.time = edge->figures.total;
    flow->edge.calls = edge->figures.calls;
    /* Its time does not tell whether it matters, since samples do not see a tail call's caller. */
    flow->is_drawn = edge->figures.has_run;
    return true;
}

/* The summary's edges have neither the longer paths nor the time in zones that are entered again,
 * so those come from its tree. */
static bool add_path(struct connector *connector, uint32_t index)
{
    const struct summary_node *node = &connector->summary->nodes.at[index];
    const struct approach *above = &connector->approaches[node->parent];
    uint32_t caller = connector->summary->nodes.at[node->parent].zone;
    uint64_t time = node->figures.total;
    struct approach *approach = &connector->approaches[index];
    *approach =
        caller == 0 || connector->zones[caller].is_drawn
            ? (struct approach){caller, node->zone, 0, NO_INDEX}
            : (struct approach){above->from, above->first_callee, above->skipped + 1, NO_INDEX};
    if (approach->from == 0)
        return true;
    if (approach->skipped == 0 && !node->is_outermost) {
        struct pair *pair = pair_for(connector, caller, node->zone);
        if (!pair)
            return false;
        pair->unshown[REST_OF_CALLEES] = saturating_sum(pair->unshown[REST_OF_CALLEES], time);
    }
    if (!connector->zones[node->zone].is_drawn || (approach->skipped == 0 && node->is_outermost))
        return true;
    struct flow *flow = flow_for(connector, approach->from, node->zone,
                                 node->is_outermost ? EDGE_INDIRECT : EDGE_BACK);
    if (!flow)
        return false;
    approach->flow = (uint32_t)(flow - connector->flows.at);
    /* One stack can go back the same way twice, and an estimated tree can be off. */
    uint64_t most =
        smaller_of(total_of(connector, approach->from), total_of(connector, node->zone));
    flow->edge.time = smaller_of(saturating_sum(flow->edge.time, time), most);
    if (node->is_outermost && summary_knows_paths(connector->summary))
        flow->edge.calls += node->figures.calls;
    if (time >= flow->heaviest_path && (node->is_outermost || flow->edge.calls == 0)) {
        flow->heaviest_path = time;
        flow->edge.skipped = approach->skipped;
    }
    return true;
}

static bool is_timeless(const struct summary_edge *edge)
{
    return edge->figures.total == 0 && edge->caller != edge->callee;
}

/* A tree that is estimated from edges leaves out the calls that close a cycle. What is
 * then missing from a zone's total went to those. */
static void add_untraced_time(struct connector *connector)
{
    const struct summary *summary = connector->summary;
    for (uint32_t i = 0; i < summary->zones.count; i++) {
        const struct figures *figures = &summary->zones.at[i].figures;
        connector->zones[i].untraced.amount =
            figures->total - smaller_of(figures->total, figures->self);
    }
    for (uint32_t i = 0; i < connector->pairs.count; i++) {
        const struct pair *pair = &connector->pairs.at[i];
        uint64_t *left = &connector->zones[pair->caller].untraced.amount;
        *left -= smaller_of(*left, pair->unshown[REST_OF_CALLEES]);
    }
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        uint64_t *calls = &connector->zones[edge->caller].untraced.weight;
        *calls = saturating_sum(*calls, is_timeless(edge) ? edge->figures.calls : 0);
    }
    for (uint32_t i = 0; i < summary->edges.count; i++) {
        const struct summary_edge *edge = &summary->edges.at[i];
        if (!is_timeless(edge) || edge->figures.calls == 0)
            continue;
        uint64_t ends = key_of_ends(edge->caller, edge->callee);
        struct pair *pair = &connector->pairs.at[index_map_get(&connector->pairs_by_ends, ends)];
        uint32_t flow = index_map_get(&connector->flows_by_ends[EDGE_BACK], ends);
        pair->untraced = take_share(&connector->zones[edge->caller].untraced, edge->figures.calls);
        pair->unshown[REST_OF_CALLEES] += pair->untraced;
        if (flow != NO_INDEX)
            connector->flows.at[flow].edge.time += pair->untraced;
    }
}

static bool is_worth_drawing(const struct connector *connector, const struct drawn_edge *edge)
{
    enum { RAREST_RECURSION = 20 };
    double time = (double)edge->time;
    uint64_t callers_total = total_of(connector, edge->from);
    if (edge->kind == EDGE_BACK && edge->calls > 0 &&
        (edge->from == edge->to ||
         edge->calls * RAREST_RECURSION >= connector->summary->zones.at[edge->to].figures.calls))
        return true;
    if (edge->time > callers_total / 2)
        return true;
    /* Nearly any two zones are joined by some path, so one must matter to either of them. */
    return time >= connector->smallest &&
           (edge->skipped == 0 ||
            time > NOTABLE_PATH * (double)smaller_of(callers_total, total_of(connector, edge->to)));
}

static void choose_edges(struct connector *connector)
{
    struct flow *flows = connector->flows.at;
    for (uint32_t i = 0; i < connector->flows.count; i++) {
        uint32_t *main_flow = &connector->zones[flows[i].edge.to].main_flow;
        if (flows[i].edge.kind != EDGE_BACK &&
            (*main_flow == NO_INDEX || flows[i].edge.time > flows[*main_flow].edge.time))
            *main_flow = i;
    }
    for (uint32_t i = 0; i < connector->flows.count; i++) {
        flows[i].is_drawn |= connector->zones[flows[i].edge.to].main_flow == i ||
                             is_worth_drawing(connector, &flows[i].edge);
        if (flows[i].is_drawn)
            connector->failed |= !ARRAY_APPEND(connector->graph->edges, flows[i].edge);
    }
}

static void mark_as_shown(struct connector *connector, uint32_t caller, uint32_t callee,
                          enum rest_side side, uint64_t time)
{
    uint32_t index = index_map_get(&connector->pairs_by_ends, key_of_ends(caller, callee));
    if (index == NO_INDEX)
        return;
    uint64_t *unshown = &connector->pairs.at[index].unshown[side];
    *unshown -= smaller_of(*unshown, time);
}

static void mark_what_edges_show(struct connector *connector)
{
    const struct summary_node *nodes = connector->summary->nodes.at;
    for (uint32_t i = 0; i < connector->flows.count; i++) {
        const struct drawn_edge *edge = &connector->flows.at[i].edge;
        uint32_t pair = index_map_get(&connector->pairs_by_ends, key_of_ends(edge->from, edge->to));
        if (!connector->flows.at[i].is_drawn || edge->kind == EDGE_INDIRECT || pair == NO_INDEX)
            continue;
        bool is_direct = edge->kind == EDGE_DIRECT;
        mark_as_shown(connector, edge->from, edge->to, REST_OF_CALLERS, is_direct ? edge->time : 0);
        mark_as_shown(connector, edge->from, edge->to, REST_OF_CALLEES,
                      is_direct ? edge->time : connector->pairs.at[pair].untraced);
    }
    for (uint32_t i = 1; i < connector->summary->nodes.count; i++) {
        const struct approach *approach = &connector->approaches[i];
        if (approach->flow == NO_INDEX || !connector->flows.at[approach->flow].is_drawn)
            continue;
        uint64_t time = nodes[i].figures.total;
        mark_as_shown(connector, approach->from, approach->first_callee, REST_OF_CALLEES, time);
        if (nodes[i].is_outermost)
            mark_as_shown(connector, nodes[nodes[i].parent].zone, nodes[i].zone, REST_OF_CALLERS,
                          time);
    }
}

static void add_to_rest(struct connector *connector, const struct pair *pair, enum rest_side side)
{
    uint32_t zone = side == REST_OF_CALLERS ? pair->callee : pair->caller;
    uint64_t time = pair->unshown[side];
    struct zone_ends *ends = &connector->zones[zone];
    struct drawn_rest *rest = &ends->rests[side];
    rest->time = smaller_of(saturating_sum(rest->time, time), total_of(connector, zone));
    rest->count += time > 0;
    if (time > ends->heaviest_in_rest[side]) {
        ends->heaviest_in_rest[side] = time;
        rest->heaviest = side == REST_OF_CALLERS ? pair->caller : pair->callee;
    }
}

static bool is_worth_naming(const struct connector *connector, const struct drawn_rest *rest)
{
    double time = (double)rest->time;
    bool is_only_outermost = rest->heaviest == 0 && rest->time == total_of(connector, rest->zone);
    return rest->time > 0 && !is_only_outermost &&
           (time >= connector->smallest ||
            time >= NOTABLE_REST * (double)total_of(connector, rest->zone));
}

static void choose_rests(struct connector *connector, struct call_graph *graph)
{
    mark_what_edges_show(connector);
    for (enum rest_side side = 0; side < REST_SIDES; side++) {
        /* The calls that a function makes are no part of those that it gets. */
        if (side == REST_OF_CALLEES && summary_shows_counts(connector->summary))
            continue;
        for (uint32_t i = 0; i < connector->pairs.count; i++)
            add_to_rest(connector, &connector->pairs.at[i], side);
        for (uint32_t i = 0; i < graph->zones.count; i++) {
            struct drawn_rest rest = connector->zones[graph->zones.at[i]].rests[side];
            rest.zone = graph->zones.at[i];
            rest.side = side;
            if (is_worth_naming(connector, &rest))
                connector->failed |= !ARRAY_APPEND(graph->rests, rest);
        }
    }
}

static bool choose_graph(struct connector *connector, uint32_t limit)
{
    const struct summary *summary = connector->summary;
    if (!summary_shows_counts(summary))
        mark_chains(summary, connector->zones, connector->smallest, limit);
    /* By total alone, a long chain of callers would crowd out the zone at its end. */
    add_heaviest(connector, SORT_SELF, limit / 2);
    add_heaviest(connector, SORT_TOTAL, limit);
    for (uint32_t i = 0; i < summary->edges.count; i++)
        if (!add_direct_calls(connector, &summary->edges.at[i]))
            return false;
    for (uint32_t i = 1; i < summary->nodes.count; i++)
        if (!add_path(connector, i))
            return false;
    if (!summary_knows_paths(summary))
        add_untraced_time(connector);
    choose_edges(connector);
    choose_rests(connector, connector->graph);
    return !connector->failed;
}

bool call_graph_prune(struct call_graph *graph, const struct summary *summary, double percent,
                      uint32_t limit)
{
    struct connector connector = {
        .graph = graph,
        .summary = summary,
        .smallest = (double)summary->nodes.at[0].figures.total * percent / 100,
        .zones = calloc(summary->zones.count, sizeof *connector.zones),
        .approaches = calloc(summary->nodes.count, sizeof *connector.approaches)};
    *graph = (struct call_graph){0};
    bool succeeded = connector.zones && connector.approaches && choose_graph(&connector, limit);
    graph->zones_left_out = summary->zones.count - 1 - graph->zones.count;
    for (size_t i = 0; i < COUNT_OF(connector.flows_by_ends); i++)
        index_map_free(&connector.flows_by_ends[i]);
    index_map_free(&connector.pairs_by_ends);
    free(connector.flows.at);
    free(connector.pairs.at);
    free(connector.zones);
    free(connector.approaches);
    return succeeded;
}

void call_graph_free(struct call_graph *graph)
{
    free(graph->zones.at);
    free(graph->edges.at);
    free(graph->rests.at);
}
