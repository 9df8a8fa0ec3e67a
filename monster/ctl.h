#ifndef MONSTER_CTL_H
#define MONSTER_CTL_H

/* `monster ctl`: argv[0] is "ctl". Returns the exit status. */
int monster_ctl(int argc, char **argv);

#endif
