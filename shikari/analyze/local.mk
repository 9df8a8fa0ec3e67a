shikari_libshikari_a_SOURCES += \
	shikari/analyze/difference.c shikari/analyze/difference.h shikari/analyze/flat.c \
	shikari/analyze/flat.h shikari/analyze/forest.c shikari/analyze/forest.h \
	shikari/analyze/keys.c shikari/analyze/keys.h shikari/analyze/match.c \
	shikari/analyze/match.h shikari/analyze/mined.h shikari/analyze/mining.c \
	shikari/analyze/mining.h shikari/analyze/pairing.c shikari/analyze/pairing.h \
	shikari/analyze/profile.c shikari/analyze/profile.h shikari/analyze/recursion.c \
	shikari/analyze/sample_steps.c \
	shikari/analyze/share.c shikari/analyze/share.h shikari/analyze/stack_steps.c \
	shikari/analyze/steps.h shikari/analyze/tree.c shikari/analyze/tree.h
