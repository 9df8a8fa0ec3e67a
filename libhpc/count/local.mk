libhpc_libcore_la_SOURCES += \
	libhpc/count/accounts.c libhpc/count/accounts.h \
	libhpc/count/attach.c libhpc/count/attach.h \
	libhpc/count/backend.c libhpc/count/backend.h \
	libhpc/count/bracket.c \
	libhpc/count/columns.c libhpc/count/columns.h \
	libhpc/count/distribute.c libhpc/count/distribute.h \
	libhpc/count/evaluate.c libhpc/count/evaluate.h \
	libhpc/count/follow.c libhpc/count/follow.h \
	libhpc/count/intervals.c libhpc/count/intervals.h \
	libhpc/count/layout.c libhpc/count/layout.h \
	libhpc/count/notes.c libhpc/count/notes.h \
	libhpc/count/open.c \
	libhpc/count/parts.c libhpc/count/parts.h \
	libhpc/count/perf_state.h \
	libhpc/count/periods.c libhpc/count/periods.h \
	libhpc/count/place.c libhpc/count/place.h \
	libhpc/count/print.c \
	libhpc/count/set.h \
	libhpc/count/simulated_state.h \
	libhpc/count/simulation_choice.c libhpc/count/simulation_choice.h \
	libhpc/count/snapshot.c libhpc/count/snapshot.h \
	libhpc/count/tare.c libhpc/count/tare.h \
	libhpc/count/simulated/backend.c \
	libhpc/count/simulated/command.c libhpc/count/simulated/command.h \
	libhpc/count/simulated/own_thread.c libhpc/count/simulated/own_thread.h \
	libhpc/count/simulated/slots.c libhpc/count/simulated/slots.h \
	libhpc/count/simulated/words.h \
	libhpc/count/perf/backend.c \
	libhpc/count/perf/confirm.c libhpc/count/perf/confirm.h \
	libhpc/count/perf/exits.c libhpc/count/perf/exits.h \
	libhpc/count/perf/grouping.c libhpc/count/perf/grouping.h \
	libhpc/count/perf/groups.c libhpc/count/perf/groups.h \
	libhpc/count/perf/hotplug.c libhpc/count/perf/hotplug.h \
	libhpc/count/perf/privileged_exec.c libhpc/count/perf/privileged_exec.h \
	libhpc/count/perf/reading.c libhpc/count/perf/reading.h \
	libhpc/count/perf/samples.c libhpc/count/perf/samples.h \
	libhpc/count/perf/totals.c libhpc/count/perf/totals.h \
	libhpc/count/perf/uncore.c libhpc/count/perf/uncore.h \
	libhpc/count/perf/user_pages.c libhpc/count/perf/user_pages.h
