/* Has the recorder check all blocks before a process's memory goes: at exit, exec, a fatal signal
 * and a call that sends SIGKILL. The signal handler stands in for the default action, and the
 * program is not shown it. */
#ifndef SHIKARI_RECORD_PRELOAD_HEAP_ENDINGS_H
#define SHIKARI_RECORD_PRELOAD_HEAP_ENDINGS_H

/* Until this is called, the stand-ins only pass calls on. */
void heap_endings_watch(void);

#endif
