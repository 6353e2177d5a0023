# Bare-metal images for QEMU's microbit (m0), mps2-an386 (m4) and RISC-V virt (rv32).
ARM_CFLAGS ?= -Os
ARM_CC = arm-none-eabi-gcc $(STRICT) $(CHIP_$*) $(LIMITS) $(ARM_CFLAGS) -fno-math-errno --specs=nano.specs -nostartfiles
CHIP_m0 := -mthumb -mcpu=cortex-m0 -DMETER_CLOCK_MHZ=16
CHIP_m4 := -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -DMETER_CLOCK_MHZ=25

$(BUILD)/probe-%.elf: test/probe.c qemu/startup.c qemu/meter.c qemu/image.ld test/meter.h $(SOURCES) $(HEADERS) | $(BUILD)
	$(ARM_CC) -Itest -DEMULATED --specs=rdimon.specs -T qemu/image.ld -Wl,--gc-sections $(filter %.c,$^) -lm -o $@

# The whole runtime with nothing left out, and all that it pulls in from the libraries. It is only for measuring.
$(BUILD)/runtime-%.elf: $(SOURCES) $(HEADERS) | $(BUILD)
	$(ARM_CC) -fcallgraph-info=su -Wl,--entry=0 $(SOURCES) -lm -o $@

# The ESP32-C3's instruction set. Debian's picolibc has no build for it, so the libraries are those for rv32im.
RISCV_CC = riscv64-unknown-elf-gcc $(STRICT) -march=rv32imc -mabi=ilp32 $(LIMITS) -Os -fno-math-errno --specs=picolibc.specs
RISCV_MEMORY := -Wl,--defsym=__flash=0x80000000,--defsym=__flash_size=0x100000 \
  -Wl,--defsym=__ram=0x80100000,--defsym=__ram_size=0x200000,--defsym=__stack_size=0x40000

$(BUILD)/probe-rv32.elf: test/probe.c qemu/meter_riscv.c test/meter.h $(SOURCES) $(HEADERS) | $(BUILD)
	$(RISCV_CC) -Itest -DEMULATED --oslib=semihost --crt0=hosted $(RISCV_MEMORY) $(filter %.c,$^) -lm -o $@

$(BUILD)/runtime-rv32.elf: $(SOURCES) $(HEADERS) | $(BUILD)
	$(RISCV_CC) -nostartfiles -Wl,--entry=0,--no-gc-sections $(SOURCES) -lm -o $@
	riscv64-unknown-elf-objcopy --remove-section=.stack $@
