# `make playground`: the library as WebAssembly, inside one page. docs/playground.md has the needs.
WASM_CC ?= clang --target=wasm32-wasi
WASM_CFLAGS ?= -Os
WASM_OBJECTS = $(patsubst %.c,$(BUILD)/wasm/%.o,$(LIBRARY_SOURCES) sim/playground/playground.c)
PAGE_PARTS = $(addprefix sim/playground/,page.html page.css page.js worker.js)

playground: $(BUILD)/playground.html

$(BUILD)/wasm/%.o: %.c
	@mkdir -p $(@D)
	$(WASM_CC) $(WARNINGS) -Iinclude -Ilib -MMD $(WASM_CFLAGS) -c $< -o $@

# With the stack first, running out of it traps instead of overwriting data.
$(BUILD)/wasm/warpbank.wasm: $(WASM_OBJECTS)
	$(WASM_CC) -mexec-model=reactor -Wl,--export=malloc,--export=run,--export=list,--export-table \
	  -Wl,--stack-first,-z,stack-size=8388608,--strip-all $^ -o $@

$(BUILD)/playground.html: $(PAGE_PARTS) $(BUILD)/wasm/warpbank.wasm
	base64 <$(BUILD)/wasm/warpbank.wasm >$(BUILD)/wasm/warpbank.base64
	sed $(foreach part,$(PAGE_PARTS) $(BUILD)/wasm/warpbank.base64,-e '/^@$(notdir $(part))@$$/r $(part)') \
	  -e '/^@.*@$$/d' $< >$@

-include $(wildcard $(WASM_OBJECTS:.o=.d))
.PHONY: playground
