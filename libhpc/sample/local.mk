libhpc_libcore_la_SOURCES += \
	libhpc/sample/decode.c libhpc/sample/decode.h \
	libhpc/sample/execs.c libhpc/sample/execs.h \
	libhpc/sample/existing.c libhpc/sample/existing.h \
	libhpc/sample/merge.c libhpc/sample/merge.h \
	libhpc/sample/recipe.c libhpc/sample/recipe.h \
	libhpc/sample/registers.h \
	libhpc/sample/sampler.c \
	libhpc/sample/sizing.c libhpc/sample/sizing.h \
	libhpc/sample/stream.c libhpc/sample/stream.h \
	libhpc/sample/wiring.c libhpc/sample/wiring.h
