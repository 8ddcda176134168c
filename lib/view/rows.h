/* Lays a summary out as the rows of a view. */
#ifndef LAPSE_VIEW_ROWS_H
#define LAPSE_VIEW_ROWS_H

#include "view/summary.h"

enum view_kind { VIEW_FLAT, VIEW_TREE, VIEW_GRAPH };
/* The default is self time, and for the tree and the graph total time. */
enum sort_key { SORT_DEFAULT, SORT_SELF, SORT_TOTAL, SORT_CALLS, SORT_MAX, SORT_P99 };
enum row_role { ROW_ZONE, ROW_PATH, ROW_CALLER, ROW_CALLEE };

struct row_query {
    enum view_kind view;
    enum sort_key sort;
    const bool *chosen; /* for each of the profile's zones; NULL is all, or for a graph the first */
    uint32_t limit;     /* 0 is none */
};

struct row {
    struct figures figures;
    uint64_t weight; /* the figure that is sorted by */
    enum row_role role;
    uint32_t zone;
    uint32_t source; /* the summary's zone, node or edge that the figures are of */
    uint32_t indent;
    bool has_children;
    bool is_reentry; /* a path's zone, or an edge's callee, is always open further out too */
};

struct rows {
    ARRAY_OF(struct row) list;
    uint32_t left_out; /* by the limit */
};

/* Replaces the rows. Returns false if memory runs out. */
INTERNAL bool rows_build(struct rows *rows, const struct summary *summary,
                         const struct row_query *query);
/* Never SORT_DEFAULT. */
INTERNAL enum sort_key rows_sort_key(const struct row_query *query);
/* False for what had no part in the frames that a summary is of. */
INTERNAL bool rows_would_show(const struct summary *summary, const struct figures *figures);
/* A flag for each edge, to be freed, or NULL: whether any call along it found its callee not yet
 * open. The time of any other call belongs to the outer one. */
INTERNAL bool *rows_find_opening_edges(const struct summary *summary);
INTERNAL void rows_free(struct rows *rows);

static inline const char *row_role_name(const struct row *row)
{
    static const char *const names[] = {"zone", "path", "caller", "callee"};
    return names[row->role];
}

static inline struct row row_of_zone(const struct summary *summary, uint32_t zone)
{
    return (struct row){
        .figures = summary->zones.at[zone].figures, .role = ROW_ZONE, .zone = zone, .source = zone};
}

static inline bool row_has_self(const struct summary *summary, const struct row *row)
{
    if (summary_shows_counts(summary) && row->role == ROW_ZONE)
        return !row->figures.lacks_calls;
    return summary_knows_paths(summary) || row->role == ROW_ZONE || row->role == ROW_PATH;
}

#endif
