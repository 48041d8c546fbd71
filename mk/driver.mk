# `make test-driver` runs wavetop under Debian's amdgpu in QEMU (docs/driver-tests.md). ONLY=WORD picks tests by name.
KERNEL ?= 7.3

$(BUILD)/driver-client: $(BUILD)/tests/driver/client.o
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: test-driver
test-driver:
	@scripts/install-packages build driver
	@$(MAKE) $(SUBMAKE_FLAGS) all $(BUILD)/driver-client
	@PYTHONPATH=tests $(PYTHON) -B -u tests/driver/main.py $(BUILD) $(KERNEL) $(ONLY)
