libhpc_libcore_la_SOURCES += \
	libhpc/remote/call.c libhpc/remote/call.h \
	libhpc/remote/control.c \
	libhpc/remote/hook.c \
	libhpc/remote/listener.c \
	libhpc/remote/protocol.c libhpc/remote/protocol.h \
	libhpc/remote/users.c libhpc/remote/users.h
