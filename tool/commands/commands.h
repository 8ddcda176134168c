/* The subcommands, one in each file of this folder. */
#ifndef LAPSE_COMMANDS_COMMANDS_H
#define LAPSE_COMMANDS_COMMANDS_H

#include "cli/command.h"

extern const struct command run_command;
extern const struct command report_command;
extern const struct command top_command;
extern const struct command ps_command;
extern const struct command ctl_command;
extern const struct command save_command;
extern const struct command cc_command;
extern const struct command hotspots_command;
extern const struct command graph_command;
extern const struct command annotate_command;
extern const struct command structs_command;
extern const struct command export_command;
extern const struct command diff_command;
extern const struct command merge_command;
extern const struct command serve_command;
extern const struct command doctor_command;

#endif
