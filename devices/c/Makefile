# `make` builds build/classify with the host's compiler. Each folder adds its own targets in a .mk file.
BUILD ?= build
CFLAGS ?= -O2

# -std=c99 also keeps the compiler from fusing a multiply and an add, so every chip computes the same bits.
STRICT := -std=c99 -Wall -Wextra -Wconversion -pedantic -Werror -Isrc
SOURCES := $(wildcard src/*.c)
HEADERS := $(wildcard src/*.h)

# A host has room for any model that the format allows.
HOST_LIMITS := -DWHITTLE_FEATURES_MAX=8192 -DWHITTLE_CHANNELS_MAX=64 -DWHITTLE_RANK_MAX=255 \
  -DWHITTLE_REJECT=1 -DWHITTLE_MIXTURES=1 -DWHITTLE_COMPONENTS_MAX=64 -DWHITTLE_PART_MAX=8192 \
  -DWHITTLE_STATES=1 -DWHITTLE_EVENTS=1 -DWHITTLE_EVENT_CLASSES_MAX=254
HOST_CC = $(CC) $(STRICT) $(HOST_LIMITS) $(CPPFLAGS) $(CFLAGS)

.PHONY: all clean
all: $(BUILD)/classify

clean:
	rm -rf $(BUILD)

$(BUILD):
	mkdir -p $@

-include examples/*/*.mk qemu/*.mk simavr/*.mk test/*.mk
