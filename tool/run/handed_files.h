/* The files that a command line hands to its program, which no output may replace. */
#ifndef LAPSE_RUN_HANDED_FILES_H
#define LAPSE_RUN_HANDED_FILES_H

/* Tells cli/overwrite.h of the program, its arguments and the files that it inherits. */
void handed_files_spare(char **command);

#endif
