/* shikari export: a profile as a picture, a page, or another tool's file. */
#ifndef SHIKARI_EXPORT_EXPORT_H
#define SHIKARI_EXPORT_EXPORT_H

/* argv[0] is the command's name. Returns the exit status. */
int shikari_export(int argc, char **argv);

#endif
