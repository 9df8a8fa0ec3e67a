shikari_libshikari_a_SOURCES += \
	shikari/read/views/amount.c shikari/read/views/amount.h \
	shikari/read/views/branches.c shikari/read/views/branches.h \
	shikari/read/views/cells.c shikari/read/views/cells.h \
	shikari/read/views/changes.c shikari/read/views/changes.h \
	shikari/read/views/data_groups.c \
	shikari/read/views/error_list.c shikari/read/views/error_list.h \
	shikari/read/views/flat_views.c \
	shikari/read/views/groups.c \
	shikari/read/views/heap_options.c \
	shikari/read/views/list_views.c \
	shikari/read/views/name_column.c shikari/read/views/name_column.h \
	shikari/read/views/output.c shikari/read/views/output.h \
	shikari/read/views/palette.c shikari/read/views/palette.h \
	shikari/read/views/prose.c shikari/read/views/prose.h \
	shikari/read/views/reading.c shikari/read/views/reading.h \
	shikari/read/views/reading_options.c \
	shikari/read/views/side_changes.c shikari/read/views/side_changes.h \
	shikari/read/views/side_by_side.c shikari/read/views/side_by_side.h \
	shikari/read/views/size_summary.c shikari/read/views/size_summary.h \
	shikari/read/views/summary.c shikari/read/views/summary.h \
	shikari/read/views/tree_views.c \
	shikari/read/views/view.c shikari/read/views/view.h
