bin_PROGRAMS += shikari/shikari
shikari_shikari_CPPFLAGS = $(SHIKARI_CPPFLAGS)
shikari_shikari_LDADD = $(LIBSHIKARI)
shikari_shikari_SOURCES = shikari/commands/main.c shikari/commands/table.c shikari/commands/table.h
shikari_shikari_SOURCES += shikari/commands/record.c shikari/commands/record.h
