shikari_libshikari_a_SOURCES += \
	shikari/record/java/agent/protocol.h \
	shikari/record/java/agent_folder.c shikari/record/java/agent_folder.h \
	shikari/record/java/attach.c shikari/record/java/attach.h \
	shikari/record/java/candidate.c shikari/record/java/candidate.h \
	shikari/record/java/compiled_frame.c shikari/record/java/compiled_frame.h \
	shikari/record/java/connection.c shikari/record/java/connection.h \
	shikari/record/java/frames.c shikari/record/java/frames.h \
	shikari/record/java/jvm.c shikari/record/java/jvm.h \
	shikari/record/java/jvms.c shikari/record/java/jvms.h \
	shikari/record/java/launch.c shikari/record/java/launch.h \
	shikari/record/java/method.c shikari/record/java/method.h \
	shikari/record/java/positions.c shikari/record/java/positions.h

# Like the preloaded libraries, the agent runs inside other people's programs.
if HAVE_JVMTI
preload_PROGRAMS += shikari/record/java/agent/shikari-java.so
endif
shikari_record_java_agent_shikari_java_so_CFLAGS = -std=gnu11 -pthread $(WARNINGS) -fPIC \
	-fvisibility=hidden -ffunction-sections
shikari_record_java_agent_shikari_java_so_CPPFLAGS = $(AM_CPPFLAGS) $(JVMTI_CFLAGS)
shikari_record_java_agent_shikari_java_so_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -shared \
	-Wl,-z,now,-z,defs,-Bsymbolic,--gc-sections -o $@
shikari_record_java_agent_shikari_java_so_LDADD = -ldl
shikari_record_java_agent_shikari_java_so_SOURCES = \
	shikari/record/java/agent/agent.c shikari/record/java/agent/agent.h \
	shikari/record/java/agent/start.c \
	shikari/record/java/agent/code.c shikari/record/java/agent/code.h \
	shikari/record/java/agent/hotspot.c shikari/record/java/agent/hotspot.h \
	shikari/record/java/agent/log.c shikari/record/java/agent/log.h \
	shikari/record/java/agent/methods.c shikari/record/java/agent/methods.h \
	shikari/record/java/agent/objects.c shikari/record/java/agent/objects.h \
	shikari/record/java/agent/classes.c shikari/record/java/agent/classes.h \
	shikari/record/java/agent/probes.c shikari/record/java/agent/probes.h \
	shikari/record/java/agent/probed_class.c shikari/record/java/agent/probed_class.h \
	shikari/record/java/agent/probed_code.c shikari/record/java/agent/probed_code.h \
	shikari/record/java/agent/untraced.c shikari/record/java/agent/untraced.h \
	shikari/record/java/agent/class_bytes.h shikari/record/java/agent/traced.h \
	libhpc/base/array.c libhpc/base/buffer.c libhpc/base/error.c libhpc/base/file.c \
	libhpc/base/map.c libhpc/base/number.c libhpc/base/text.c
