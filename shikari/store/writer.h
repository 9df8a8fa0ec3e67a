/* Writes a recording as it is made; doc/formats/recording-format.md specifies the file.
 *
 *     struct writer *writer = writer_open("shikari.data");
 *     struct catalog *catalog = writer_catalog(writer);
 *     writer_default_weight(writer, writer_weight(writer, "time", "ns"));
 *     struct sample sample = {.time = ns, .stack = catalog_add_stack(catalog, ...), ...};
 *     writer_sample(writer, &sample, (uint64_t[]){1, period}, NULL);
 *     ... writer_tick(writer) in the main loop; name the catalog's frames at any time ...
 *     writer_finish(writer);
 *     writer_free(writer);
 *
 * Whatever is added to the catalog goes out with the next flush. Samples are not kept in memory.
 * The first failure sticks: later calls write nothing, and those that return an int return its
 * negative errno, with cause and cure in hpc_last_error(). One thread at a time may use a writer.
 */
#ifndef SHIKARI_STORE_WRITER_H
#define SHIKARI_STORE_WRITER_H

#include "shikari/store/recording.h"

struct writer;

/* Creates `path` with mode 0600, keeping an earlier file as PATH.old. "-" is standard output,
 * which is duplicated here, so the caller may then redirect its own. NULL on failure. */
struct writer *writer_open(const char *path);

/* The same on a descriptor, which the writer takes over. `name` is for messages. */
struct writer *writer_open_fd(int fd, const char *name);

struct catalog *writer_catalog(struct writer *writer);

/* For merging, which adds marks and points directly. It holds only the samples, marks and
 * points since the last flush. */
struct recording *writer_recording(struct writer *writer);

/* Declare weights and details before the first sample. Each returns its index in the arrays that
 * writer_sample takes; WEIGHT_SAMPLES is declared already, and is the default until another is. */
uint32_t writer_weight(struct writer *writer, const char *name, const char *unit);
void writer_default_weight(struct writer *writer, uint32_t weight);
/* See recording_period. The period of WEIGHT_SAMPLES serves for weights that are given none. */
void writer_period(struct writer *writer, uint32_t weight, uint64_t period);
/* Reports group by a detail with --by NAME, and show all of them in the log. */
uint32_t writer_detail(struct writer *writer, const char *name);

/* Adds a sample, in any order of time. `weights` has a value for each weight, beginning with
 * "samples": usually 1. `details` has a text id for each detail, or is NULL. */
int writer_sample(struct writer *writer, const struct sample *sample, const uint64_t *weights,
                  const uint32_t *details);

/* A later value replaces an earlier one, so keep figures up to date in case of a kill. */
void writer_fact(struct writer *writer, enum fact fact, const char *value);
void writer_figure(struct writer *writer, enum figure figure, uint64_t value);

/* Sets all facts and figures of one origin of a merged recording. */
void writer_origin(struct writer *writer, uint32_t number, const struct origin *origin);

/* A sentence, with its cure, for the summary and every report. Repeats are dropped. */
void writer_note(struct writer *writer, const char *text);

/* A named moment, for --since and --until. */
void writer_mark(struct writer *writer, uint64_t time, const char *name);
/* The same for a mark that a thread made, or NO_THREAD. */
void writer_thread_mark(struct writer *writer, uint64_t time, uint32_t thread, const char *name);

/* Adds a span of the timeline, in any order of time. */
void writer_span(struct writer *writer, const struct time_span *span);

/* Declares a level that changes over time, such as "heap" in "bytes", and adds a point to it. */
uint32_t writer_series(struct writer *writer, const char *name, const char *unit);
void writer_point(struct writer *writer, uint32_t series, uint64_t time, uint64_t value);

/* The heap over time: the holdings that have changed, and then the moment from which they hold. */
void writer_holding(struct writer *writer, const struct holding *holding);
void writer_moment(struct writer *writer, uint64_t time);

/* Flushes if half a second has passed since the last flush. Call it at least twice a second. */
int writer_tick(struct writer *writer);
int writer_flush(struct writer *writer);

/* Flushes, marks the recording as whole and closes the file. */
int writer_finish(struct writer *writer);

/* Bytes written so far. */
uint64_t writer_size(const struct writer *writer);

/* After writer_finish: the recording with the samples of each stack summed into one, which has the
 * details of the first, for the closing summary (read/views/summary.h). The writer owns it. */
struct recording *writer_sum_by_stack(struct writer *writer);

/* Without writer_finish, the file reads as one cut short. NULL is allowed. */
void writer_free(struct writer *writer);

/* Before writer_free, for a run that failed to start: removes the file and puts PATH.old back. */
void writer_discard(struct writer *writer);

#endif
