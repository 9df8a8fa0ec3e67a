/* monster's commands. Each takes its own name as argv[0] and returns the exit status. */
#ifndef MONSTER_COMMANDS_COMMANDS_H
#define MONSTER_COMMANDS_COMMANDS_H

int monster_run(int argc, char **argv);
int monster_show(int argc, char **argv);
int monster_compare(int argc, char **argv);
int monster_list(int argc, char **argv);
int monster_info(int argc, char **argv);
int monster_selftest(int argc, char **argv);
int monster_import(int argc, char **argv);
int monster_registers(int argc, char **argv);
int monster_windows(int argc, char **argv);
int monster_ctl(int argc, char **argv);

/* Runs the command that argv[1] names, or `run` if it names none. */
int monster_dispatch(int argc, char **argv);

#endif
