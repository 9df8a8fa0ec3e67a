shikari_libshikari_a_SOURCES += \
	shikari/read/annotate/annotation.c shikari/read/annotate/annotation.h \
	shikari/read/annotate/by_address.c shikari/read/annotate/by_address.h \
	shikari/read/annotate/by_line.c shikari/read/annotate/by_line.h \
	shikari/read/annotate/chain.c shikari/read/annotate/chain.h \
	shikari/read/annotate/costs.c shikari/read/annotate/costs.h \
	shikari/read/annotate/draft.c shikari/read/annotate/draft.h \
	shikari/read/annotate/findings.c shikari/read/annotate/findings.h \
	shikari/read/annotate/listing.c shikari/read/annotate/listing.h \
	shikari/read/annotate/llvm_tools.c shikari/read/annotate/llvm_tools.h \
	shikari/read/annotate/loops.c shikari/read/annotate/loops.h \
	shikari/read/annotate/pipeline.c shikari/read/annotate/pipeline.h \
	shikari/read/annotate/print.h \
	shikari/read/annotate/print_data.c \
	shikari/read/annotate/print_table.c \
	shikari/read/annotate/remarks.c shikari/read/annotate/remarks.h \
	shikari/read/annotate/side_columns.c shikari/read/annotate/side_columns.h \
	shikari/read/annotate/source_roots.c shikari/read/annotate/source_roots.h \
	shikari/read/annotate/source_access.c shikari/read/annotate/source_access.h \
	shikari/read/annotate/source_file.c shikari/read/annotate/source_file.h
