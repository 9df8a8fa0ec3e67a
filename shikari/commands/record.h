/* shikari record, with every source. */
#ifndef SHIKARI_COMMANDS_RECORD_H
#define SHIKARI_COMMANDS_RECORD_H

int shikari_record(int argc, char **argv);

#endif
