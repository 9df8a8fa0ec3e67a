shikari_shikari_SOURCES += \
	shikari/commands/annotate.c \
	shikari/commands/commands.h \
	shikari/commands/compare.c \
	shikari/commands/export.c \
	shikari/commands/merge.c \
	shikari/commands/record.c shikari/commands/record.h \
	shikari/commands/report.c \
	shikari/commands/size.c \
	shikari/commands/trace.c \
	shikari/commands/trace_rows.c shikari/commands/trace_rows.h
if HAVE_NCURSES
shikari_shikari_SOURCES += shikari/commands/browse.c shikari/commands/top.c
else
shikari_shikari_SOURCES += shikari/commands/browse_unavailable.c
endif
