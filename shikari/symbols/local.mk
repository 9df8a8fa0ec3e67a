shikari_libshikari_a_SOURCES += \
	shikari/symbols/attribute.c shikari/symbols/attribute.h \
	shikari/symbols/binary.h \
	shikari/symbols/binary_private.c shikari/symbols/binary_private.h \
	shikari/symbols/c_library.h \
	shikari/symbols/code_table.c shikari/symbols/code_table.h \
	shikari/symbols/contents.c shikari/symbols/contents.h \
	shikari/symbols/data_names.c shikari/symbols/data_names.h \
	shikari/symbols/debuginfod.c shikari/symbols/debuginfod.h \
	shikari/symbols/demangle.c shikari/symbols/demangle.h \
	shikari/symbols/described.c shikari/symbols/described.h \
	shikari/symbols/dynamic.c shikari/symbols/dynamic.h \
	shikari/symbols/eh_frame.c shikari/symbols/eh_frame.h \
	shikari/symbols/elf_file.c shikari/symbols/elf_file.h \
	shikari/symbols/elf_symbols.c shikari/symbols/elf_symbols.h \
	shikari/symbols/generated.c shikari/symbols/generated.h \
	shikari/symbols/go_module.c shikari/symbols/go_module.h \
	shikari/symbols/go_table.c shikari/symbols/go_table.h \
	shikari/symbols/jit.c shikari/symbols/jit.h \
	shikari/symbols/jitdump.c shikari/symbols/jitdump.h \
	shikari/symbols/kallsyms.c shikari/symbols/kallsyms.h \
	shikari/symbols/line_index.c shikari/symbols/line_index.h \
	shikari/symbols/loaded.c shikari/symbols/loaded.h \
	shikari/symbols/maps.c shikari/symbols/maps.h \
	shikari/symbols/moved_code.c shikari/symbols/moved_code.h \
	shikari/symbols/map_follower.c shikari/symbols/map_follower.h \
	shikari/symbols/mapped.c shikari/symbols/mapped.h \
	shikari/symbols/namer.c shikari/symbols/namer.h \
	shikari/symbols/naming.c shikari/symbols/naming.h \
	shikari/symbols/notes.c shikari/symbols/notes.h \
	shikari/symbols/perf_map.c shikari/symbols/perf_map.h \
	shikari/symbols/plt.c shikari/symbols/plt.h \
	shikari/symbols/portions.c shikari/symbols/portions.h \
	shikari/symbols/python.c shikari/symbols/python.h \
	shikari/symbols/ranges.c shikari/symbols/ranges.h \
	shikari/symbols/safe_open.c shikari/symbols/safe_open.h \
	shikari/symbols/search.c shikari/symbols/search.h \
	shikari/symbols/section_symbols.c shikari/symbols/section_symbols.h \
	shikari/symbols/sections.c shikari/symbols/sections.h \
	shikari/symbols/set.c \
	shikari/symbols/source_path.c shikari/symbols/source_path.h \
	shikari/symbols/spaces.c shikari/symbols/spaces.h \
	shikari/symbols/split_unit.c shikari/symbols/split_unit.h \
	shikari/symbols/symbol_table.c shikari/symbols/symbol_table.h \
	shikari/symbols/unpack.c shikari/symbols/unpack.h \
	shikari/symbols/v8.c shikari/symbols/v8.h
