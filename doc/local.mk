MANUAL = \
	doc/development/architecture.md \
	doc/development/performance.md \
	doc/development/testing.md \
	doc/formats/recording-format.md \
	doc/formats/remote-protocol.md \
	doc/formats/saved-runs.md \
	doc/guide/chud.md \
	doc/guide/control.md \
	doc/guide/data.md \
	doc/guide/heap-check.md \
	doc/guide/installing.md \
	doc/guide/instructions.md \
	doc/guide/languages.md \
	doc/guide/many-machines.md \
	doc/guide/other-tools.md \
	doc/guide/questions.md \
	doc/guide/reading.md \
	doc/guide/recording.md \
	doc/guide/runtimes.md \
	doc/guide/simulation.md \
	doc/guide/timeline.md \
	doc/guide/tracing.md \
	doc/guide/troubleshooting.md \
	doc/guide/tutorial.md \
	doc/guide/tutorial-counters.md \
	doc/guide/waits.md \
	doc/reference/annotate.md \
	doc/reference/browser.md \
	doc/reference/size.md \
	doc/reference/top.md \
	doc/reference/counters.md \
	doc/reference/events.md \
	doc/reference/exports.md \
	doc/reference/imports.md \
	doc/reference/monster.md \
	doc/reference/page.md \
	doc/reference/regions.md \
	doc/reference/registers.md \
	doc/reference/shikari.md \
	doc/reference/shortcuts.md \
	doc/reference/stacks-and-names.md \
	doc/reference/support.md \
	doc/reference/windows.md

# Installed as it stands in the sources, so that its links hold.
nobase_dist_doc_DATA = README.md CONTRIBUTING.md COPYING \
	$(MANUAL) doc/images/flame.svg doc/images/phases.svg \
	examples/bandwidth.c examples/bracket.c examples/hotkey.c examples/ledger.c \
	examples/mandelbrot.c \
	examples/mini-monster.c examples/mini-shikari.c examples/regions.c examples/remote.c \
	examples/slow-frames.c examples/word-index.c \
	examples/guards.cpp examples/stream.f90 examples/word-count.py \
	examples/likwid-markers.c examples/papi-regions.c

# Each page is also found directly in doc/, which is where scripts and bookmarks may look for it.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc'
	for page in $(MANUAL:doc/%=%); do ln -sf $$page '$(DESTDIR)$(docdir)/doc/' || exit; done

.PHONY: uninstall-page-links uninstall-man-links
uninstall-local: uninstall-page-links uninstall-man-links uninstall-python
uninstall-page-links:
	for page in $(notdir $(MANUAL)); do rm -f '$(DESTDIR)$(docdir)/doc/'$$page; done

# Man pages are made from the manual and the public headers, and the tarball carries them.
EXTRA_DIST += doc/man/header-to-markdown.awk doc/man/manual-to-markdown.awk doc/man/pages

if MAN_PAGES
SUBJECT_PAGES = doc/man/hpc_collector.3 doc/man/hpc_common.3 doc/man/hpc_counters.3 \
	doc/man/hpc_events.3 doc/man/hpc_formula.3 doc/man/hpc_listener.3 doc/man/hpc_machine.3 \
	doc/man/hpc_region.3 doc/man/hpc_remote.3 doc/man/hpc_sampler.3 doc/man/hpc_target.3
MANUAL_PAGES = \
	doc/man/monster-registers.1 doc/man/monster-windows.1 \
	doc/man/monster.1 doc/man/shikari.1 doc/man/shikari-record.1 doc/man/shikari-annotate.1 \
	doc/man/shikari-browse.1 doc/man/shikari-top.1 doc/man/shikari-export.1 \
	doc/man/shikari-trace.1 doc/man/libhpc-shortcuts.5 doc/man/monster-run.5 \
	doc/man/shikari.data.5 doc/man/libhpc-counters.7 doc/man/libhpc-regions.7 \
	doc/man/libhpc-languages.7 doc/man/libhpc-other-tools.7 doc/man/libhpc-events.7 \
	doc/man/libhpc-control.7 doc/man/libhpc-simulation.7 doc/man/libhpc-machines.7 \
	doc/man/libhpc-troubleshooting.7 doc/man/shikari-reading.7 doc/man/shikari-tracing.7 \
	doc/man/shikari-heap-check.7 doc/man/shikari-runtimes.7 doc/man/shikari-waits.7 \
	doc/man/shikari-timeline.7 doc/man/shikari-imports.7 doc/man/shikari-stacks.7 \
	doc/man/shikari-page.7 doc/man/shikari-size.1
dist_man_MANS = doc/man/libhpc.3 $(SUBJECT_PAGES) $(MANUAL_PAGES)
MAINTAINERCLEANFILES = $(dist_man_MANS)

# In two steps, so that a failure of the first is not hidden by the pipe. Names are not hyphenated.
TO_MAN = >$@.md && $(LOWDOWN) -s -Tman --out-no-smarty --parse-no-metadata --parse-no-super \
	--parse-no-intraemph --parse-no-autolink -M title=$(basename $(@F)) \
	-M section=$(subst .,,$(suffix $@)) -M 'source=libhpc $(VERSION)' -M 'date= ' -o $@ $@.md && \
	rm $@.md && sed -i '/^\.TH /a .nr HY 0\n.nh\n.ds AD l\n.ad l' $@
FROM_HEADER = $(AM_V_GEN)$(MKDIR_P) doc/man && \
	$(AWK) -f $(srcdir)/doc/man/header-to-markdown.awk $< $(TO_MAN)

doc/man/hpc_%.3: include/hpc/%.h
	$(FROM_HEADER)
doc/man/libhpc.3: include/hpc/hpc.h
	$(FROM_HEADER)

$(MANUAL_PAGES): doc/man/pages $(MANUAL)
	$(AM_V_GEN)$(MKDIR_P) doc/man && $(AWK) -f $(srcdir)/doc/man/manual-to-markdown.awk $< \
		"$(srcdir)"/doc/*/"$$($(AWK) '$$2 == "$(@F)" { print $$1 }' $<)" $(TO_MAN)

# Prints "subject function" for each public function.
LIST_FUNCTIONS = cd $(srcdir)/include/hpc && grep '^HPC_API' *.h | \
	sed -E 's/^([a-z]+)\.h:[^(]*(hpc_[a-z_0-9]+)\(.*/\1 \2/'

install-data-hook:
	($(LIST_FUNCTIONS)) | while read -r subject function; do \
		echo ".so man3/hpc_$$subject.3" >'$(DESTDIR)$(man3dir)'/$$function.3 || exit; \
	done
	for command in report compare merge; do \
		echo ".so man1/shikari.1" >'$(DESTDIR)$(man1dir)'/shikari-$$command.1 || exit; \
	done

uninstall-man-links:
	($(LIST_FUNCTIONS)) | while read -r subject function; do \
		rm -f '$(DESTDIR)$(man3dir)'/$$function.3; \
	done
	for command in report compare merge; do rm -f '$(DESTDIR)$(man1dir)'/shikari-$$command.1; done
endif
