shikari_libshikari_a_SOURCES += \
	shikari/read/analyze/accesses.c shikari/read/analyze/accesses.h \
	shikari/read/analyze/block_sizes.c shikari/read/analyze/block_sizes.h \
	shikari/read/analyze/difference.c shikari/read/analyze/difference.h \
	shikari/read/analyze/fading.c shikari/read/analyze/fading.h \
	shikari/read/analyze/flat.c shikari/read/analyze/flat.h \
	shikari/read/analyze/forest.c shikari/read/analyze/forest.h \
	shikari/read/analyze/formulas.c shikari/read/analyze/formulas.h \
	shikari/read/analyze/heap_moment.c shikari/read/analyze/heap_moment.h \
	shikari/read/analyze/jit_names.c shikari/read/analyze/jit_names.h \
	shikari/read/analyze/keys.c shikari/read/analyze/keys.h \
	shikari/read/analyze/lanes.c shikari/read/analyze/lanes.h \
	shikari/read/analyze/match.c shikari/read/analyze/match.h \
	shikari/read/analyze/mined.h \
	shikari/read/analyze/mining.c shikari/read/analyze/mining.h \
	shikari/read/analyze/name_parts.c shikari/read/analyze/name_parts.h \
	shikari/read/analyze/pairing.c shikari/read/analyze/pairing.h \
	shikari/read/analyze/profile.c shikari/read/analyze/profile.h \
	shikari/read/analyze/recursion.c \
	shikari/read/analyze/row_sums.c shikari/read/analyze/row_sums.h \
	shikari/read/analyze/region_step.c \
	shikari/read/analyze/sample_steps.c \
	shikari/read/analyze/share.c shikari/read/analyze/share.h \
	shikari/read/analyze/short_name.c shikari/read/analyze/short_name.h \
	shikari/read/analyze/stack_steps.c \
	shikari/read/analyze/steps.h \
	shikari/read/analyze/thread_timelines.c shikari/read/analyze/thread_timelines.h \
	shikari/read/analyze/timeline.c shikari/read/analyze/timeline.h \
	shikari/read/analyze/tree.c shikari/read/analyze/tree.h \
	shikari/read/analyze/waits.c shikari/read/analyze/waits.h
