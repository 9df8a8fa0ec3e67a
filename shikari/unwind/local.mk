shikari_libshikari_a_SOURCES += shikari/unwind/unwind.h
