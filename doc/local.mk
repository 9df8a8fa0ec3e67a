# Man pages are made from the manual and the public headers, and the tarball carries them.
EXTRA_DIST += doc/man/header-to-markdown.awk doc/man/manual-to-markdown.awk

if MAN_PAGES
SUBJECT_PAGES = doc/man/hpc_collector.3 doc/man/hpc_common.3 doc/man/hpc_counters.3 \
	doc/man/hpc_events.3 doc/man/hpc_formula.3 doc/man/hpc_listener.3 doc/man/hpc_machine.3 \
	doc/man/hpc_region.3 doc/man/hpc_remote.3 doc/man/hpc_sampler.3 doc/man/hpc_target.3
dist_man_MANS = $(SUBJECT_PAGES) doc/man/monster.1 doc/man/shikari.1 doc/man/libhpc.3 \
	doc/man/libhpc-shortcuts.5 doc/man/monster-run.5 doc/man/shikari.data.5
MAINTAINERCLEANFILES = $(dist_man_MANS)

# In two steps, so that a failure of the first is not hidden by the pipe.
TO_MAN = >$@.md && $(LOWDOWN) -s -Tman --out-no-smarty --parse-no-metadata --parse-no-super \
	--parse-no-intraemph --parse-no-autolink -M title=$(basename $(@F)) \
	-M section=$(subst .,,$(suffix $@)) -M 'source=libhpc $(VERSION)' -M 'date= ' -o $@ $@.md && rm $@.md
FROM_MANUAL = $(AM_V_GEN)$(MKDIR_P) doc/man && $(AWK) -v name=$(basename $(@F)) -v summary='$(1)' \
	-f $(srcdir)/doc/man/manual-to-markdown.awk $^ $(TO_MAN)

doc/man/hpc_%.3: include/hpc/%.h
	$(AM_V_GEN)$(MKDIR_P) doc/man && $(AWK) -f $(srcdir)/doc/man/header-to-markdown.awk $< $(TO_MAN)

doc/man/monster.1: doc/monster.md doc/control.md
	$(call FROM_MANUAL,show performance counters by interval)
doc/man/shikari.1: doc/shikari.md doc/recording.md doc/tracing.md doc/reading.md doc/annotate.md \
		doc/browser.md doc/exports.md doc/control.md
	$(call FROM_MANUAL,sample on any event and show the code responsible)
doc/man/libhpc.3: doc/counters.md doc/regions.md doc/events.md
	$(call FROM_MANUAL,count hardware events in a program)
doc/man/libhpc-shortcuts.5: doc/shortcuts.md
	$(call FROM_MANUAL,formulas and the format of shortcut files)
doc/man/monster-run.5: doc/saved-runs.md
	$(call FROM_MANUAL,the format of runs that monster saves)
doc/man/shikari.data.5: doc/recording-format.md
	$(call FROM_MANUAL,the format of recordings that shikari makes)

# Prints "subject function" for each public function.
LIST_FUNCTIONS = cd $(srcdir)/include/hpc && grep '^HPC_API' *.h | \
	sed -E 's/^([a-z]+)\.h:[^(]*(hpc_[a-z_0-9]+)\(.*/\1 \2/'

install-data-hook:
	($(LIST_FUNCTIONS)) | while read -r subject function; do \
		echo ".so man3/hpc_$$subject.3" >'$(DESTDIR)$(man3dir)'/$$function.3 || exit; \
	done

uninstall-hook:
	($(LIST_FUNCTIONS)) | while read -r subject function; do \
		rm -f '$(DESTDIR)$(man3dir)'/$$function.3; \
	done
endif
