// The subcommands. Each takes its own name as argv[0], and returns the exit status.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int compress_command(int argc, char **argv);
int expand_command(int argc, char **argv);
int explain_command(int argc, char **argv);
int run_command(int argc, char **argv);
int lab_command(int argc, char **argv);
int console_command(int argc, char **argv);
int flash_command(int argc, char **argv);

#endif
