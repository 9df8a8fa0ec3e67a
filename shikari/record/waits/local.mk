shikari_libshikari_a_SOURCES += \
	shikari/record/waits/blocked_thread.c shikari/record/waits/blocked_thread.h \
	shikari/record/waits/futex_call.c shikari/record/waits/futex_call.h \
	shikari/record/waits/interrupts.c shikari/record/waits/interrupts.h \
	shikari/record/waits/locks.c shikari/record/waits/locks.h \
	shikari/record/waits/overhead.c shikari/record/waits/overhead.h \
	shikari/record/waits/stack_samplers.c shikari/record/waits/stack_samplers.h \
	shikari/record/waits/switches.c shikari/record/waits/switches.h \
	shikari/record/waits/waiters.c shikari/record/waits/waiters.h \
	shikari/record/waits/waits.c shikari/record/waits/waits.h \
	shikari/record/waits/wake_samplers.c shikari/record/waits/wake_samplers.h \
	shikari/record/waits/wakers.c shikari/record/waits/wakers.h
