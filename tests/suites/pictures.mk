check_PROGRAMS += tests/workloads/known_profile
tests_workloads_known_profile_CPPFLAGS = $(SHIKARI_CPPFLAGS)
tests_workloads_known_profile_LDADD = $(LIBSHIKARI)

TESTS += tests/cli/export.sh tests/cli/tutorial.sh

CONSUMER_TESTS += tests/consumers/callgrind.sh tests/consumers/firefox.sh \
	tests/consumers/flamegraph.sh tests/consumers/html.sh tests/consumers/pprof.sh
if HAVE_NCURSES
CONSUMER_TESTS += tests/consumers/browse.sh
endif
EXTRA_DIST += tests/consumers/install.sh tests/consumers/lib.sh tests/consumers/report_page.js
