# Programs that obey a script on standard input, for the tests of messages and updates.
$(BUILD)/encode: test/encode.c test/script.h $(SOURCES) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(SANITIZERS) $(filter %.c,$^) -lm -o $@

$(BUILD)/puppet: test/puppet.c test/script.h test/flash.h $(SOURCES) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(LIMITS) $(SANITIZERS) $(filter %.c,$^) -lsodium -lm -o $@
