/* shikari's commands. Each takes its own name as argv[0] and returns the exit status. */
#ifndef SHIKARI_COMMANDS_COMMANDS_H
#define SHIKARI_COMMANDS_COMMANDS_H

int shikari_record(int argc, char **argv);
int shikari_trace(int argc, char **argv);
int shikari_report(int argc, char **argv);
int shikari_annotate(int argc, char **argv);
int shikari_browse(int argc, char **argv);
int shikari_top(int argc, char **argv);
int shikari_export(int argc, char **argv);
int shikari_compare(int argc, char **argv);
int shikari_merge(int argc, char **argv);
int shikari_size(int argc, char **argv);

/* The format of `shikari export` that --format names or, without that, -o suggests; or NULL. Either
 * argument may be NULL. */
const char *export_format_name(const char *format, const char *output);

#endif
