shikari_libshikari_a_SOURCES += \
	shikari/unwind/arch.c shikari/unwind/arch.h \
	shikari/unwind/chain.c shikari/unwind/chain.h \
	shikari/unwind/expression.c shikari/unwind/expression.h \
	shikari/unwind/program.c shikari/unwind/program.h \
	shikari/unwind/prologue.c shikari/unwind/prologue.h \
	shikari/unwind/row.h \
	shikari/unwind/rule.c shikari/unwind/rule.h \
	shikari/unwind/rule_cache.c shikari/unwind/rule_cache.h \
	shikari/unwind/state.h \
	shikari/unwind/unwind.c shikari/unwind/unwind.h \
	shikari/unwind/walk.h
