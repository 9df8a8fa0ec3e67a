shikari_libshikari_a_SOURCES += shikari/browse/browse.h
if HAVE_NCURSES
shikari_libshikari_a_SOURCES += \
	shikari/browse/browse.c \
	shikari/browse/browser.c shikari/browse/browser.h \
	shikari/browse/code_view.c shikari/browse/code_view.h \
	shikari/browse/cursor.c shikari/browse/cursor.h \
	shikari/browse/depth_chart.c shikari/browse/depth_chart.h \
	shikari/browse/help.c shikari/browse/help.h \
	shikari/browse/history.c shikari/browse/history.h \
	shikari/browse/layout.c shikari/browse/layout.h \
	shikari/browse/outline.c shikari/browse/outline.h \
	shikari/browse/outline_draw.c shikari/browse/outline_draw.h \
	shikari/browse/pane.c shikari/browse/pane.h \
	shikari/browse/prompt.c shikari/browse/prompt.h \
	shikari/browse/screen.c shikari/browse/screen.h
else
shikari_libshikari_a_SOURCES += shikari/browse/unavailable.c
endif
