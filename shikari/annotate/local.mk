shikari_libshikari_a_SOURCES += \
	shikari/annotate/annotation.h
