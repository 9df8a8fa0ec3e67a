/* shikari browse: a profile in the terminal, to walk through and mine. */
#ifndef SHIKARI_BROWSE_BROWSE_H
#define SHIKARI_BROWSE_BROWSE_H

/* argv[0] is the command's name. Returns the exit status. */
int shikari_browse(int argc, char **argv);

#endif
