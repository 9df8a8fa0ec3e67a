/* shikari annotate. */
#ifndef SHIKARI_ANNOTATE_COMMAND_H
#define SHIKARI_ANNOTATE_COMMAND_H

/* argv[0] is the command's name. Returns the exit status. */
int shikari_annotate(int argc, char **argv);

#endif
