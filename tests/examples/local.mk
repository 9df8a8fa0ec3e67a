TESTS += \
	tests/examples/control.sh \
	tests/examples/counting.sh
CONSUMER_TESTS += \
	tests/examples/demo.sh
