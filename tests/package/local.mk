EXTRA_DIST += tests/package/abi_layout.awk tests/package/layers.awk tests/package/layers.txt
TESTS += \
	tests/package/completion.sh \
	tests/package/formats.sh \
	tests/package/layers.sh

installcheck-local:
	@$(AM_TESTS_ENVIRONMENT) PREFIX='$(prefix)' LIBDIR='$(libdir)' MANDIR='$(mandir)' \
		DOCDIR='$(docdir)' bash $(srcdir)/tests/package/installed.sh

.PHONY: check-oldest check-abi abi-baseline
# The whole suite, or ONLY='TEST...', as on the oldest supported system.
EXTRA_DIST += tests/oldest
check-oldest:
	+@SRCDIR='$(abs_srcdir)' MAKE='$(MAKE)' CC='$(CC)' bash $(srcdir)/tests/oldest/check $(ONLY)

check-abi: libhpc/libhpc.la
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/package/abi.sh libhpc/.libs/libhpc.so

# After a release that adds to the interface.
abi-baseline: libhpc/libhpc.la
	@$(AM_TESTS_ENVIRONMENT) bash $(srcdir)/tests/package/abi.sh --update libhpc/.libs/libhpc.so
