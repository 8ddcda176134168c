#include "view/rows.h"

#include "profile/arithmetic.h"
#include "view/samples.h"

#include <stdlib.h>

struct row_builder {
    struct rows *rows;
    const struct summary *summary;
    const struct row_query *query;
    bool failed;
};

enum sort_key rows_sort_key(const struct row_query *query)
{
    return query->sort != SORT_DEFAULT ? query->sort
           : query->view == VIEW_FLAT  ? SORT_SELF
                                       : SORT_TOTAL;
}

bool rows_would_show(const struct summary *summary, const struct figures *figures)
{
    /* Another measure has brought it into the profile. */
    if (figures->total == 0 && figures->calls == 0 && !figures->has_run &&
        !summary_has_calls_in_detail(summary))
        return false;
    /* An average only fades, so it goes once it is under a ns and a hundredth of a call. */
    return !summary->is_of_frames || figures->total >= summary->parts ||
           figures->calls * 100 >= summary->parts;
}

static uint64_t sort_weight(const struct row_builder *builder, const struct row *row)
{
    const struct single_calls *single = &builder->summary->zones.at[row->zone].single;
    enum sort_key sort = rows_sort_key(builder->query);
    if (sort == SORT_MAX || sort == SORT_P99) {
        uint64_t figure = sort == SORT_MAX ? single->max : single->p99;
        return row->role == ROW_ZONE && figure != NO_FIGURE ? figure : 0;
    }
    return sort == SORT_CALLS  ? row->figures.calls
           : sort == SORT_SELF ? row->figures.self
                               : row->figures.total;
}

static int heaviest_row_first(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (a->weight != b->weight)
        return compare_numbers(b->weight, a->weight);
    if (a->figures.total != b->figures.total)
        return compare_numbers(b->figures.total, a->figures.total);
    return compare_numbers(a->source, b->source);
}

static int lightest_row_first(const void *left, const void *right)
{
    return -heaviest_row_first(left, right);
}

static void add_row(struct row_builder *builder, struct rows *rows, struct row row)
{
    row.weight = sort_weight(builder, &row);
    if (row.role != ROW_PATH)
        row.has_children = builder->summary->zones.at[row.zone].has_children;
    bool is_centre =
        row.role == ROW_ZONE && builder->query->view == VIEW_GRAPH && builder->query->chosen;
    if (is_centre || rows_would_show(builder->summary, &row.figures))
        builder->failed |= !ARRAY_APPEND(rows->list, row);
}

static void sort_rows_from(struct rows *rows, uint32_t first,
                           int (*order)(const void *, const void *))
{
    if (rows->list.count > first)
        qsort(&rows->list.at[first], rows->list.count - first, sizeof *rows->list.at, order);
}

static void keep_heaviest_from(struct rows *rows, uint32_t first, uint32_t limit)
{
    sort_rows_from(rows, first, heaviest_row_first);
    if (limit > 0 && rows->list.count - first > limit) {
        rows->left_out += rows->list.count - first - limit;
        rows->list.count = first + limit;
    }
}

static bool zone_is_chosen(const struct row_builder *builder, uint32_t zone)
{
    return !builder->query->chosen || builder->query->chosen[builder->summary->zones.at[zone].id];
}

static void add_zone_rows(struct row_builder *builder, struct rows *rows)
{
    const struct summary *summary = builder->summary;
    for (uint32_t zone = 1; zone < summary->zones.count; zone++)
        if (zone_is_chosen(builder, zone))
            add_row(builder, rows, row_of_zone(summary, zone));
    sort_rows_from(rows, 0, heaviest_row_first);
}

static bool is_padding(const struct row_query *query, const struct row *row)
{
    return row->weight == 0 && (rows_sort_key(query) == SORT_SELF || row->figures.total == 0);
}

/* A short list needs neither the callers up to the start-up code, nor what was never sampled. */
static void leave_out_padding(const struct row_builder *builder)
{
    const struct row_query *query = builder->query;
    struct rows *rows = builder->rows;
    if (query->limit == 0 || query->chosen ||
        !(profile_is_sampled(builder->summary->profile) || builder->summary->has_calls_in_part))
        return;
    for (; rows->list.count > 0 && is_padding(query, &rows->list.at[rows->list.count - 1]);
         rows->list.count--)
        rows->left_out++;
}

static void add_node_row(struct row_builder *builder, struct rows *rows, uint32_t index,
                         uint32_t indent)
{
    const struct summary_node *node = &builder->summary->nodes.at[index];
    add_row(builder, rows,
            (struct row){.figures = node->figures,
                         .role = ROW_PATH,
                         .zone = node->zone,
                         .source = index,
                         .indent = indent,
                         .has_children = node->first_child != 0,
                         .is_reentry = !node->is_outermost});
}

/* Keeps the largest totals. A parent's is never below its child's, so it stays too. */
static void limit_tree_rows(struct row_builder *builder)
{
    struct rows *rows = builder->rows;
    uint32_t limit = builder->query->limit;
    struct rows ranked = {{NULL, 0, 0}, 0};
    if (limit == 0 || rows->list.count <= limit ||
        (builder->failed = !ARRAY_FILL(ranked.list, rows->list.count)))
        return;
    for (uint32_t i = 0; i < rows->list.count; i++)
        ranked.list.at[i] = (struct row){.weight = rows->list.at[i].figures.total, .source = i};
    sort_rows_from(&ranked, 0, heaviest_row_first);
    struct row last = ranked.list.at[limit - 1];
    uint32_t kept = 0;
    for (uint32_t i = 0; i < rows->list.count; i++) {
        uint64_t total = rows->list.at[i].figures.total;
        if (total > last.weight || (total == last.weight && i <= last.source))
            rows->list.at[kept++] = rows->list.at[i];
    }
    rows->left_out = rows->list.count - kept;
    rows->list.count = kept;
    rows_free(&ranked);
}

/* A chosen zone inside another is shown there, and not again with all that lies under it. */
static void add_top_rows(struct row_builder *builder, struct rows *rows)
{
    const struct summary_node *nodes = builder->summary->nodes.at;
    bool *is_shown = calloc(builder->summary->nodes.count, sizeof *is_shown);
    builder->failed |= !is_shown;
    for (uint32_t at = 1; is_shown && at < builder->summary->nodes.count; at++) {
        is_shown[at] = is_shown[nodes[at].parent] || zone_is_chosen(builder, nodes[at].zone);
        if (is_shown[at] && !is_shown[nodes[at].parent])
            add_node_row(builder, rows, at, 0);
    }
    free(is_shown);
}

static void add_tree_rows(struct row_builder *builder)
{
    const struct summary_node *nodes = builder->summary->nodes.at;
    struct rows waiting = {{NULL, 0, 0}, 0};
    add_top_rows(builder, &waiting);
    sort_rows_from(&waiting, 0, lightest_row_first);
    while (waiting.list.count > 0 && !builder->failed) {
        struct row row = waiting.list.at[--waiting.list.count];
        uint32_t first = waiting.list.count;
        add_row(builder, builder->rows, row);
        for (uint32_t child = nodes[row.source].first_child; child != 0;
             child = nodes[child].next_sibling)
            add_node_row(builder, &waiting, child, row.indent + 1);
        sort_rows_from(&waiting, first, lightest_row_first);
    }
    rows_free(&waiting);
    if (!builder->failed)
        limit_tree_rows(builder);
}

/* Each zone's edges as a list, in which an edge is its index plus one. */
struct edge_lists {
    uint32_t *first; /* by zone */
    uint32_t *next;  /* by edge */
    enum row_role role;
};

static struct edge_lists list_edges(struct row_builder *builder, enum row_role role)
{
    const struct summary *summary = builder->summary;
    uint32_t *links = calloc((size_t)summary->zones.count + summary->edges.count, sizeof *links);
    struct edge_lists lists = {links, links ? links + summary->zones.count : NULL, role};
    builder->failed |= !links;
    for (uint32_t at = 0; links && at < summary->edges.count; at++) {
        const struct summary_edge *edge = &summary->edges.at[at];
        uint32_t *first = &lists.first[role == ROW_CALLER ? edge->callee : edge->caller];
        lists.next[at] = *first;
        *first = at + 1;
    }
    return lists;
}

bool *rows_find_opening_edges(const struct summary *summary)
{
    bool *opens = calloc((size_t)summary->edges.count + 1, sizeof *opens);
    for (uint32_t at = 0; opens && at < summary->edges.count; at++)
        opens[at] = !summary_knows_paths(summary) || summary->edges.at[at].is_on_no_path;
    for (uint32_t at = 1; opens && summary_knows_paths(summary) && at < summary->nodes.count; at++)
        opens[summary->nodes.at[at].edge] = true;
    return opens;
}

static void add_edge_rows(struct row_builder *builder, uint32_t zone, struct edge_lists lists,
                          const bool *opens)
{
    uint32_t first = builder->rows->list.count;
    for (uint32_t link = lists.first[zone]; link != 0; link = lists.next[link - 1]) {
        const struct summary_edge *edge = &builder->summary->edges.at[link - 1];
        add_row(builder, builder->rows,
                (struct row){.figures = edge->figures,
                             .role = lists.role,
                             .zone = lists.role == ROW_CALLER ? edge->caller : edge->callee,
                             .source = link - 1,
                             .indent = 1,
                             .is_reentry = !opens[link - 1]});
    }
    keep_heaviest_from(builder->rows, first, builder->query->limit);
}

static void add_graph_rows(struct row_builder *builder)
{
    struct rows centres = {{NULL, 0, 0}, 0};
    struct edge_lists callers = list_edges(builder, ROW_CALLER);
    struct edge_lists callees = list_edges(builder, ROW_CALLEE);
    bool *opens = rows_find_opening_edges(builder->summary);
    builder->failed |= !opens;
    if (callers.first && callees.first && opens)
        add_zone_rows(builder, &centres);
    for (uint32_t i = 0; i < centres.list.count && (i == 0 || builder->query->chosen); i++) {
        add_edge_rows(builder, centres.list.at[i].zone, callers, opens);
        add_row(builder, builder->rows, centres.list.at[i]);
        add_edge_rows(builder, centres.list.at[i].zone, callees, opens);
    }
    free(opens);
    free(callers.first);
    free(callees.first);
    rows_free(&centres);
}

bool rows_build(struct rows *rows, const struct summary *summary, const struct row_query *query)
{
    struct row_builder builder = {rows, summary, query, false};
    rows->list.count = 0;
    rows->left_out = 0;
    if (query->view == VIEW_TREE) {
        add_tree_rows(&builder);
    } else if (query->view == VIEW_GRAPH) {
        add_graph_rows(&builder);
    } else {
        add_zone_rows(&builder, rows);
        keep_heaviest_from(rows, 0, query->limit);
        leave_out_padding(&builder);
    }
    return !builder.failed;
}

void rows_free(struct rows *rows)
{
    free(rows->list.at);
    *rows = (struct rows){{NULL, 0, 0}, 0};
}
