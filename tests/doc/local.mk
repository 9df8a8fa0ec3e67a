if SHIKARI
TESTS += \
	tests/doc/readme.sh \
	tests/doc/tutorial.sh
endif
