# Programs that the tests in test/c drive.
SANITIZERS := -g1 -O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

$(BUILD)/probe: test/probe.c test/meter.h $(SOURCES) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(LIMITS) $(SANITIZERS) $(filter %.c,$^) -lm -o $@

$(BUILD)/mutate: test/mutate.c $(SOURCES) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(LIMITS) $(SANITIZERS) $(filter %.c,$^) -lm -o $@
