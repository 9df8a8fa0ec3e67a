/* Notes on the descendants that a run leaves out. Each is "cause; cure", with no full stop, for the
 * caller to free; or NULL if there are none. */
#ifndef CLI_LEFT_OUT_H
#define CLI_LEFT_OUT_H

#include <hpc/target.h>

/* Before the launch: of those that attached processes already have. `fate` is "left out", or says
 * out of what. */
char *cli_note_earlier_descendants(const hpc_target *target, const char *fate);

/* Once the target has ended: of those that outlive it. */
char *cli_note_surviving_descendants(const hpc_target *target);

#endif
