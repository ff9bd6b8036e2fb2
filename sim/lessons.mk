# The built-in exercises, as one array: each path and its text, with a NUL after both.
LESSONS = $(sort $(wildcard examples/lessons/*.lesson))

$(BUILD)/sim/lessons.c: $(LESSONS) examples/lessons sim/lessons.mk
	@mkdir -p $(@D)
	@{ echo 'const unsigned char built_in_lessons[] = {'; \
	  for file in $(LESSONS); do printf '%s\000' $$file; cat $$file; printf '\000'; done | \
	    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; \
	  echo '0};'; } >$@.part
	mv $@.part $@

$(BUILD)/sim/lessons.o: $(BUILD)/sim/lessons.c
	$(COMPILE) -c $< -o $@

$(BUILD)/warpbank: $(BUILD)/sim/lessons.o
