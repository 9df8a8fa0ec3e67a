shikari_libshikari_a_SOURCES += \
	shikari/record/unwind/arch.c shikari/record/unwind/arch.h \
	shikari/record/unwind/chain.c shikari/record/unwind/chain.h \
	shikari/record/unwind/expression.c shikari/record/unwind/expression.h \
	shikari/record/unwind/program.c shikari/record/unwind/program.h \
	shikari/record/unwind/prologue.c shikari/record/unwind/prologue.h \
	shikari/record/unwind/row.h \
	shikari/record/unwind/rule.c shikari/record/unwind/rule.h \
	shikari/record/unwind/rule_cache.c shikari/record/unwind/rule_cache.h \
	shikari/record/unwind/runtime.h \
	shikari/record/unwind/state.h \
	shikari/record/unwind/trampoline.c shikari/record/unwind/trampoline.h \
	shikari/record/unwind/unwind.c shikari/record/unwind/unwind.h \
	shikari/record/unwind/walk.c shikari/record/unwind/walk.h
