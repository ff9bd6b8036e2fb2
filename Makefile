BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -std=c11 -Wall -Wextra -Wpedantic -Wconversion
COMPILE = $(CC) $(WARNINGS) -Iinclude -Ilib -fPIC -fvisibility=hidden -MMD $(CPPFLAGS) $(CFLAGS)

LIBRARY = $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/*/*.c lib/*/*/*.c))
COMMAND = $(patsubst %.c,$(BUILD)/%.o,$(wildcard sim/*.c))
SUPPORT = $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/support/*.c))
TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard test/*_test.c))

all: $(BUILD)/warpbank $(BUILD)/libwarpbank.a $(BUILD)/libwarpbank.so

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/libwarpbank.a: $(LIBRARY)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/libwarpbank.so: $(LIBRARY)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/warpbank: $(COMMAND) $(BUILD)/libwarpbank.a
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

demo: $(BUILD)/warpbank
	$< analyze -e 'threadIdx.x*32 + threadIdx.y' --block 32,32

$(TESTS:=.o) $(SUPPORT): COMPILE += $$(pkg-config --cflags check) \
  -DBUILD_DIRECTORY='"$(abspath $(BUILD))"'

$(BUILD)/test/%_test: $(BUILD)/test/%_test.o $(SUPPORT) $(BUILD)/libwarpbank.a | $(BUILD)/warpbank
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $$(pkg-config --libs check) -o $@

test-programs: all $(TESTS)

test:
	+BUILD='$(BUILD)' test/run

clean:
	$(RM) -r $(BUILD)

-include test/bench/bench.mk

.SECONDARY:
.PHONY: all clean demo test test-programs
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
