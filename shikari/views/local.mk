shikari_libshikari_a_SOURCES += \
	shikari/views/amount.c shikari/views/amount.h shikari/views/branches.c \
	shikari/views/branches.h shikari/views/changes.c shikari/views/changes.h \
	shikari/views/commands.h shikari/views/compare.c shikari/views/flat_views.c \
	shikari/views/grid.c shikari/views/grid.h shikari/views/groups.c \
	shikari/views/list_views.c shikari/views/merge.c shikari/views/prose.c \
	shikari/views/prose.h shikari/views/reading.c shikari/views/reading.h \
	shikari/views/reading_options.c shikari/views/report.c shikari/views/summary.c \
	shikari/views/summary.h shikari/views/tree_views.c shikari/views/view.c \
	shikari/views/view.h
