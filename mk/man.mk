# man/wavetop.1 is committed, so that installing runs no program built for the target. `make man` refreshes it.
TEST_PROGRAMS += $(BUILD)/generate-man

$(BUILD)/generate-man: $(BUILD)/man/generate.o $(BUILD)/libwavetop.a
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: man
man: $(BUILD)/generate-man
	@$< <man/wavetop.1.in >$(BUILD)/wavetop.1
	@cp $(BUILD)/wavetop.1 man/wavetop.1
