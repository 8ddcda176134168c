/* The state of reading one callgrind file, which parser.c, header.c, names.c and body.c share. */
#ifndef LAPSE_CALLGRIND_PARSER_H
#define LAPSE_CALLGRIND_PARSER_H

#include "callgrind/callgrind.h"
#include "callgrind/ledger.h"
#include "callgrind/scanner.h"

enum { LONGEST_LINE = 16 << 20 };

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
struct party {
    struct name names[NAME_KINDS];
    uint32_t level; /* NO_INDEX until a cost needs it */
};

enum position_kind { POSITION_ADDRESS, POSITION_BLOCK, POSITION_LINE, POSITION_KINDS };

/* What a file has between one `events:` line and the next. */
struct part {
    uint64_t self_ticks;
    uint64_t summary_ticks;
    uint32_t event_count;
    uint32_t event_column; /* NO_INDEX if the part lacks the chosen event */
    bool lacks_totals;
};

struct parser {
    const char *label;
    const struct callgrind_options *options;
    struct profile *profile;
    struct error *error;
    uint32_t processes_before;
    uint64_t line_number;
    uint64_t profile_ticks; /* all costs so far, so that no sum of them overflows */

    bool is_by_callgrind;
    bool is_by_lapse; /* whose names are final, and whose calls have the totals of edges */
    uint32_t unit;    /* a text, which only lapse gives; or NO_INDEX */
    bool has_event;
    uint32_t event;      /* a text; NO_INDEX before the first `events:` */
    uint32_t event_list; /* the latest, as a text */
    bool has_position[POSITION_KINDS];
    struct part part;

    ARRAY_OF(struct name) names;
    struct index_map names_by_id[NAME_KINDS];

    struct name current[NAME_KINDS];
    struct name called[NAME_KINDS];
    bool is_called_given[NAME_KINDS]; /* since the last call */
    struct party function, callee;
    uint64_t position[POSITION_KINDS];
    uint64_t call_count;
    uint64_t call_line_number; /* of the `calls=` that awaits its cost, or 0 */

    struct ledger ledger;
};

struct parser parser_start(const char *label, const struct callgrind_options *options,
                           struct profile *profile, struct error *error);
/* Takes whole lines; only the file's last may lack its line break. */
bool parser_feed(struct parser *parser, struct scanner lines);
/* Frees the parser. Unless it all succeeded, it takes the file's processes out of the profile. */
bool parser_finish(struct parser *parser, bool has_succeeded);

/* Fails, naming the current line. */
bool parser_refuse(struct parser *parser, const char *cause);
/* Fails for a line that has passed LONGEST_LINE with no end. */
bool parser_refuse_long_line(struct parser *parser, struct scanner start);
/* Moves what has been read into the profile, as one process. */
bool parser_end_process(struct parser *parser);

/* header.c: a line `key: value`. */
bool parse_header(struct parser *parser, struct text key, struct scanner value);
void end_part(struct parser *parser);

/* names.c: `name`, `(id) name` or `(id)`. */
bool parse_name(struct parser *parser, enum name_kind kind, struct scanner value,
                struct name *name);

/* body.c: a line `key=value`, and a line of positions and costs. */
bool parse_specification(struct parser *parser, struct text key, struct scanner value);
bool parse_cost_line(struct parser *parser, struct scanner line);
/* Gives the chosen event's cost. */
bool parse_costs(struct parser *parser, struct scanner costs, uint64_t *ticks);

#endif
