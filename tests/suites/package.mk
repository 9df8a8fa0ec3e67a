EXTRA_DIST += tests/summary tests/abi-check tests/abi-layout.awk

TESTS += tests/cli/formats.sh tests/cli/usage.sh tests/cli/layers.sh tests/cli/completion.sh

if SHIKARI
TESTS += tests/cli/readme.sh
CONSUMER_TESTS += tests/consumers/mpi.sh tests/consumers/ssh.sh
check_PROGRAMS += tests/workloads/ranked_pages
tests_workloads_ranked_pages_LDADD = $(LIBHPC)
endif

installcheck-local:
	@$(AM_TESTS_ENVIRONMENT) PREFIX='$(prefix)' LIBDIR='$(libdir)' MANDIR='$(mandir)' \
		DOCDIR='$(docdir)' bash $(srcdir)/tests/cli/installed.sh

.PHONY: check-oldest check-abi abi-baseline fuzz
# The whole suite, or ONLY='TEST...', as on the oldest supported system.
EXTRA_DIST += tests/oldest
check-oldest:
	+@SRCDIR='$(abs_srcdir)' MAKE='$(MAKE)' CC='$(CC)' bash $(srcdir)/tests/oldest/check $(ONLY)

check-abi: libhpc/libhpc.la
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/abi-check libhpc/.libs/libhpc.so

# After a release that adds to the interface.
abi-baseline: libhpc/libhpc.la
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/abi-check --update libhpc/.libs/libhpc.so

# In a build configured with CC=clang --enable-sanitize=address,undefined,fuzzer-no-link.
FUZZ_SECONDS = 0
FUZZERS = $(basename $(notdir $(wildcard $(srcdir)/tests/fuzz/*.c)))
FUZZ_LIBS = $(LIBMONSTER) $(LIBSHIKARI)
fuzz/%: tests/fuzz/%.c $(filter %.a %.la,$(FUZZ_LIBS))
	$(AM_V_CCLD)$(MKDIR_P) fuzz && $(LIBTOOL) --silent --tag=CC --mode=link $(CC) -I. $(AM_CPPFLAGS) $(SHIKARI_CPPFLAGS) \
		$(AM_CFLAGS) $(CFLAGS) -Wno-missing-prototypes -fsanitize=fuzzer -o $@ $< $(FUZZ_LIBS)

fuzz: all
	$(MAKE) $(AM_MAKEFLAGS) $(addprefix fuzz/,$(FUZZERS))
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

EXTRA_DIST += examples/demo
CLEANFILES += demo.data demo.data.old
check_PROGRAMS += examples/word-index
CONSUMER_TESTS += tests/consumers/demo.sh

.PHONY: demo
demo: all
	@$(MAKE) $(AM_MAKEFLAGS) examples/bracket examples/word-index >/dev/null
	@bash $(srcdir)/examples/demo
