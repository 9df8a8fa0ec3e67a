monster_libmonster_a_SOURCES += monster/windows/watch.h

if HAVE_XCB_WINDOWS
# Not the extensions' libraries, which are loaded when they are needed.
LIBMONSTER += -lxcb
monster_libmonster_a_SOURCES += \
	monster/windows/extensions.c monster/windows/extensions.h \
	monster/windows/flash.c monster/windows/flash.h \
	monster/windows/inventory.c monster/windows/inventory.h \
	monster/windows/owners.c monster/windows/owners.h \
	monster/windows/redraws.c monster/windows/redraws.h \
	monster/windows/server.c monster/windows/server.h \
	monster/windows/tables.c monster/windows/tables.h \
	monster/windows/watch.c \
	monster/windows/window.c monster/windows/window.h
endif
