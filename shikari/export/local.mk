shikari_libshikari_a_SOURCES += \
	shikari/export/callgrind.c \
	shikari/export/canvas.c shikari/export/canvas.h \
	shikari/export/export.c shikari/export/export.h \
	shikari/export/firefox.c \
	shikari/export/firefox_json.c shikari/export/firefox_json.h \
	shikari/export/firefox_tables.c shikari/export/firefox_tables.h \
	shikari/export/flame_graph.c \
	shikari/export/folded.c \
	shikari/export/formats.h \
	shikari/export/gzip.c shikari/export/gzip.h \
	shikari/export/html.c shikari/export/html.h \
	shikari/export/html_data.c shikari/export/html_data.h \
	shikari/export/lanes.c shikari/export/lanes.h \
	shikari/export/numbering.c shikari/export/numbering.h \
	shikari/export/output.c shikari/export/output.h \
	shikari/export/page_assets.h \
	shikari/export/palette.c shikari/export/palette.h \
	shikari/export/pictures.h \
	shikari/export/pprof.c \
	shikari/export/protobuf.c shikari/export/protobuf.h \
	shikari/export/series_chart.c \
	shikari/export/stack_chart.c \
	shikari/export/timeline.c shikari/export/timeline.h \
	shikari/export/tracks.c shikari/export/tracks.h

# The page's scripts share one scope, in this order.
PAGE = $(srcdir)/shikari/export/page
PAGE_JS = $(PAGE)/data.js $(PAGE)/tip.js $(PAGE)/flame.js $(PAGE)/listings.js \
	$(PAGE)/tables.js $(PAGE)/main.js
EXTRA_DIST += shikari/export/page shikari/export/embed.sh
nodist_shikari_libshikari_a_SOURCES += shikari/export/page_assets.c
CLEANFILES += shikari/export/page_assets.c

shikari/export/page_assets.c: $(srcdir)/shikari/export/embed.sh $(PAGE)/page.html \
		$(PAGE)/style.css $(PAGE_JS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && { \
		echo '#include "shikari/export/page_assets.h"' && \
		$(SHELL) $(srcdir)/shikari/export/embed.sh page_template $(PAGE)/page.html && \
		$(SHELL) $(srcdir)/shikari/export/embed.sh page_style $(PAGE)/style.css && \
		$(SHELL) $(srcdir)/shikari/export/embed.sh page_script $(PAGE_JS); \
	} >$@.tmp && mv $@.tmp $@
