# Images for an ATmega2560, and the programs that run them under simavr.
AVR_CC = avr-gcc $(STRICT) -mmcu=atmega2560 $(LIMITS) -Os -mcall-prologues
EMULATOR_CC = $(CC) -std=gnu99 -Wall -Wextra -Werror -O2 -flto -isystem /usr/include/simavr -Itest
EMULATOR_PARTS := simavr/chip.c simavr/chip.h simavr/host_call.h

$(BUILD)/run-avr: simavr/run.c
$(BUILD)/run-board: simavr/board.c test/mpu6050.h
$(BUILD)/run-avr $(BUILD)/run-board: $(EMULATOR_PARTS) | $(BUILD)
	$(EMULATOR_CC) $(filter %.c,$^) -lsimavr -lsodium -o $@

$(BUILD)/probe-avr.elf: test/probe.c simavr/semihosting.c test/meter.h $(SOURCES) $(HEADERS) | $(BUILD)/run-avr
	$(AVR_CC) -Itest -DEMULATED -Wl,--defsym=__stack=0xfffe,--defsym=__DATA_REGION_LENGTH__=0xfe00 $(filter %.c,$^) -lm -o $@

$(BUILD)/runtime-avr.elf: $(SOURCES) $(HEADERS) | $(BUILD)
	$(AVR_CC) -nostartfiles -Wl,--entry=0 $(SOURCES) -lm -o $@
