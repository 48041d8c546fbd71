# `make examples` records logs/stock.csv and logs/undervolted.csv anew, in a minute. The machine should be quiet.
EXAMPLE_METRICS := gpu.busy_pct,breakdown.*,grbm_status.spi_*,grbm_status.ta_*,grbm_status.?b_busy_pct,clock.gfx_mhz
EXAMPLE_METRICS := $(EXAMPLE_METRICS),power.gpu_w,power.cap_w,energy.gpu_j,voltage.gfx_mv,temp.edge_*,temp.junction_*
EXAMPLE_METRICS := $(EXAMPLE_METRICS),fan.speed_rpm,throttle.power_pct,mem.vram_used_mib,mem.vram_total_mib,cpu.top_thread_pct
TEST_PROGRAMS += $(BUILD)/demo-game

$(BUILD)/demo-game: $(BUILD)/scripts/demo-game.o $(BUILD)/libwavetop.a
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: examples
examples: $(BUILD)/wavetop $(BUILD)/demo-game
	for demo in stock undervolted; do \
		PATH="$(abspath $(BUILD)):$$PATH" wavetop log --demo=$$demo --hud -i 50ms --metrics '$(EXAMPLE_METRICS)' \
			--force -o logs/$$demo.csv -- demo-game stock 30 || exit; done
