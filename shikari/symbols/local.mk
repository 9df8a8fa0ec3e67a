shikari_libshikari_a_SOURCES += \
	shikari/symbols/binary.h shikari/symbols/spaces.h shikari/symbols/namer.h
shikari_libshikari_a_SOURCES += shikari/symbols/naming.h
