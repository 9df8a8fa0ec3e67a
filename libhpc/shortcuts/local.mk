# In order of precedence: common.txt holds the fall-backs.
SHORTCUT_FILES = $(srcdir)/libhpc/shortcuts/simulated.txt \
	$(srcdir)/libhpc/shortcuts/intel.txt $(srcdir)/libhpc/shortcuts/amd.txt \
	$(srcdir)/libhpc/shortcuts/arm.txt $(srcdir)/libhpc/shortcuts/memory.txt \
	$(srcdir)/libhpc/shortcuts/common.txt $(srcdir)/libhpc/shortcuts/papi.txt
EXTRA_DIST += $(SHORTCUT_FILES) libhpc/shortcuts/embed.awk

nodist_libhpc_libcore_la_SOURCES += libhpc/shortcuts/builtin.c
CLEANFILES += libhpc/shortcuts/builtin.c
libhpc/shortcuts/builtin.c: $(srcdir)/libhpc/shortcuts/embed.awk $(SHORTCUT_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(AWK) -f $(srcdir)/libhpc/shortcuts/embed.awk $(SHORTCUT_FILES) >$@.tmp && mv $@.tmp $@
