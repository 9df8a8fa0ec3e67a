shikari_libshikari_a_SOURCES += \
	shikari/annotate/annotation.c shikari/annotate/annotation.h \
	shikari/annotate/by_address.c shikari/annotate/by_address.h \
	shikari/annotate/by_line.c shikari/annotate/by_line.h \
	shikari/annotate/command.c shikari/annotate/command.h \
	shikari/annotate/costs.c shikari/annotate/costs.h \
	shikari/annotate/decoder.c shikari/annotate/decoder.h \
	shikari/annotate/draft.c shikari/annotate/draft.h \
	shikari/annotate/listing.c shikari/annotate/listing.h \
	shikari/annotate/print.h \
	shikari/annotate/print_data.c \
	shikari/annotate/print_table.c \
	shikari/annotate/source_access.c shikari/annotate/source_access.h \
	shikari/annotate/source_file.c shikari/annotate/source_file.h
