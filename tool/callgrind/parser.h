/* The state of reading one callgrind file, which the readers of its kinds of line share. */
#ifndef LAPSE_CALLGRIND_PARSER_H
#define LAPSE_CALLGRIND_PARSER_H

#include "callgrind/costs.h"
#include "import/import.h"
#include "import/lines.h"

enum name_kind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS };

/* Texts are indexes into the profile's, or NO_INDEX. */
struct name {
    uint32_t text;
    uint32_t long_text; /* a function's full name, or an object as a zone's module */
    uint32_t clone;     /* tells apart the compiler's copies of a function */
    bool is_piece;      /* the compiler split it off, so to go there is not to call */
    bool is_reentry;
    bool is_root;
};

#define NO_NAME ((struct name){.text = NO_INDEX, .long_text = NO_INDEX})

/* The names in force for the function that has the costs, or for the one that it calls. */
struct named_function {
    struct name names[NAME_KINDS];
    uint32_t level; /* NO_INDEX until a cost needs it */
};

enum position_kind { POSITION_ADDRESS, POSITION_BLOCK, POSITION_LINE, POSITION_KINDS };

/* An event whose costs are added up. A part is what lies between two `events:` lines. */
struct event {
    struct measure measure;
    bool is_wanted; /* otherwise it only says where in the tree the calls go */
    uint64_t on_line, in_part, in_part_summary;
    uint64_t in_file; /* so that no sum of costs overflows */
};

/* It is read whichever is wanted, so that a call path has the same calls in every event. */
enum { USUAL_EVENT };

struct parser {
    const struct import *import;
    struct profile *profile;
    struct error *error;
    uint32_t processes_before;
    struct lines lines;

    bool is_by_callgrind;
    bool is_by_lapse; /* whose names are final, and whose calls have the totals of edges */
    bool lacks_calls; /* lapse has written `calls=` only because the format needs it */
    bool has_position[POSITION_KINDS];

    ARRAY_OF(struct event) events; /* none before the first `events:` */
    struct index_map events_by_id;
    struct index_map long_names;    /* texts, by an event's id */
    ARRAY_OF(uint32_t) part_events; /* one for each cost of a line; NO_INDEX if it is not needed */
    uint32_t event_list;            /* the latest, as a text */
    bool part_is_listed;            /* the process has its events */
    bool part_lacks_totals;

    ARRAY_OF(struct name) names;
    struct index_map names_by_id[NAME_KINDS];

    /* Of the process that is being read. */
    uint32_t pid;
    uint32_t command; /* a text, or NO_INDEX */
    bool is_incomplete;
    struct name current[NAME_KINDS];
    struct name called[NAME_KINDS];
    bool is_called_given[NAME_KINDS]; /* since the last call */
    struct named_function function, callee;
    uint64_t position[POSITION_KINDS];
    uint64_t call_count;
    uint64_t call_line_number; /* of the `calls=` that awaits its cost, or 0 */
    struct costs costs;
};

struct parser parser_start(const struct import *import);
/* Forgets the process that has been read. */
void parser_start_next_process(struct parser *parser);
void parser_free(struct parser *parser);
/* Fails, naming the current line. */
bool parser_refuse(struct parser *parser, const char *cause);

#endif
