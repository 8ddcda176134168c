#include "callgrind/parser.h"

#include <stdlib.h>

struct parser parser_start(const struct import *import)
{
    struct parser parser = {
        .import = import,
        .profile = import->profile,
        .error = import->error,
        .lines =
            {.file = import->file,
             .label = import->label,
             .error = import->error,
             .advice =
                 "Correct the line, or record the file again with `valgrind --tool=callgrind`."},
        .processes_before = import->profile->processes.count,
        .has_position = {[POSITION_LINE] = true}};
    parser_start_next_process(&parser);
    return parser;
}

void parser_start_next_process(struct parser *parser)
{
    costs_free(&parser->costs);
    parser->costs = costs_start(parser->profile);
    parser->command = NO_INDEX;
    parser->is_incomplete = parser->part_is_listed = false;
    parser->function = (struct named_function){{NO_NAME, NO_NAME, NO_NAME}, NO_INDEX};
    parser->callee = parser->function;
    for (int kind = 0; kind < NAME_KINDS; kind++) {
        parser->current[kind] = parser->called[kind] = NO_NAME;
        parser->is_called_given[kind] = false;
    }
}

void parser_free(struct parser *parser)
{
    lines_finish(&parser->lines);
    costs_free(&parser->costs);
    free(parser->events.at);
    free(parser->part_events.at);
    free(parser->names.at);
    index_map_free(&parser->events_by_id);
    index_map_free(&parser->long_names);
    for (int kind = 0; kind < NAME_KINDS; kind++)
        index_map_free(&parser->names_by_id[kind]);
}

bool parser_refuse(struct parser *parser, const char *cause)
{
    return lines_refuse(&parser->lines, cause);
}
