monster_libmonster_a_SOURCES += \
	monster/info/info.h \
	monster/info/json.c \
	monster/info/listing.c monster/info/listing.h \
	monster/info/text.c
