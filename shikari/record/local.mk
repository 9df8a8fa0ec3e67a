shikari_libshikari_a_SOURCES += \
	shikari/record/batch.c shikari/record/batch.h \
	shikari/record/builtin_presets.c \
	shikari/record/access_queue.c shikari/record/access_queue.h \
	shikari/record/data_objects.c shikari/record/data_objects.h \
	shikari/record/sampled_data.c shikari/record/sampled_data.h \
	shikari/record/cpu_time.c shikari/record/cpu_time.h \
	shikari/record/entry.h \
	shikari/record/environment.c shikari/record/environment.h \
	shikari/record/event_list.c shikari/record/event_list.h \
	shikari/record/events.c shikari/record/events.h \
	shikari/record/multiplexing.c shikari/record/multiplexing.h \
	shikari/record/sampled_event.c shikari/record/sampled_event.h \
	shikari/record/sampled_fields.c shikari/record/sampled_fields.h \
	shikari/record/samplers.c shikari/record/samplers.h \
	shikari/record/sampling.c shikari/record/sampling.h \
	shikari/record/hang.c shikari/record/hang.h \
	shikari/record/java_agent.c shikari/record/java_agent.h \
	shikari/record/own_library.c shikari/record/own_library.h \
	shikari/record/node.c shikari/record/node.h \
	shikari/record/options.c shikari/record/options.h \
	shikari/record/preset_list.c shikari/record/preset_list.h \
	shikari/record/own_session.c shikari/record/own_session.h \
	shikari/record/presets.c shikari/record/presets.h \
	shikari/record/priority.c shikari/record/priority.h \
	shikari/record/recorder.c shikari/record/recorder.h shikari/record/recorder_stacks.c \
	shikari/record/region_spans.c shikari/record/region_spans.h \
	shikari/record/ring_drainer.c shikari/record/ring_drainer.h \
	shikari/record/run.c shikari/record/run.h \
	shikari/record/snapshot.c shikari/record/snapshot.h \
	shikari/record/source.h \
	shikari/record/span_store.c shikari/record/span_store.h \
	shikari/record/stacks.c shikari/record/stacks.h \
	shikari/record/storing.c shikari/record/storing.h \
	shikari/record/thread_states.c shikari/record/thread_states.h \
	shikari/record/thread_stop.c shikari/record/thread_stop.h \
	shikari/record/threads.c shikari/record/threads.h \
	shikari/record/timeline.c shikari/record/timeline.h \
	shikari/record/tracepoint.c shikari/record/tracepoint.h shikari/record/tracepoint_format.c \
	shikari/record/window.c shikari/record/window.h
