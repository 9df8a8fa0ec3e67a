libhpc_libcore_la_SOURCES += \
	libhpc/machine/abilities.c \
	libhpc/machine/constants.c libhpc/machine/constants.h \
	libhpc/machine/describe.c \
	libhpc/machine/explain.c libhpc/machine/explain.h \
	libhpc/machine/host.c libhpc/machine/host.h \
	libhpc/machine/identity.c libhpc/machine/identity.h \
	libhpc/machine/privilege.c libhpc/machine/privilege.h \
	libhpc/machine/topology.c libhpc/machine/topology.h
