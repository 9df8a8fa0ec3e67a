/* Holds an exiting process still while the recorder searches it for leaks. */
#ifndef SHIKARI_RECORD_PRELOAD_EXITING_H
#define SHIKARI_RECORD_PRELOAD_EXITING_H

/* Sees to it that the calling thread leaves no stale pointers on its stack when it ends. Call it
 * inside a channel bracket. */
void exiting_watch_thread(void);

#endif
