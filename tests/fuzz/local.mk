EXTRA_DIST += tests/fuzz

.PHONY: fuzz
# In a build configured with CC=clang --enable-sanitize=address,undefined,fuzzer-no-link.
FUZZ_SECONDS = 0
FUZZERS = $(basename $(notdir $(wildcard $(srcdir)/tests/fuzz/*.c)))
FUZZ_LIBS = $(LIBMONSTER) $(LIBSHIKARI)
fuzz/%: tests/fuzz/%.c $(filter %.a %.la,$(FUZZ_LIBS))
	$(AM_V_CCLD)$(MKDIR_P) fuzz && $(LIBTOOL) --silent --tag=CC --mode=link $(CC) -I. $(AM_CPPFLAGS) $(SHIKARI_CPPFLAGS) \
		$(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -Wno-missing-prototypes -fsanitize=fuzzer -o $@ $< $(FUZZ_LIBS)

fuzz: all
	$(MAKE) $(AM_MAKEFLAGS) $(addprefix fuzz/,$(FUZZERS))
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)
