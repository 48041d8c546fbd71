#include "core/device/identify.h"
#include "support/watch.h"

static const char *chosen_slot(const char *choice)
{
	gpu_list_clear(&gpus);
	CHECK_INT(gpu_list_find(host, &gpus, &watch.err), 0);
	return gpu_list_choose(&gpus, choice, &watch.err) ? NULL : gpus.gpu[0].slot;
}

TEST(the_usual_card_is_an_awake_discrete_one)
{
	watch_machine("renoir", "light");
	sim_add_card(sim, "navi23", "idle");
	watch_run(10);
	CHECK_TEXT(chosen_slot(NULL), "0000:03:00.0");
	sim_set_load(sim, 1, "steady");
	watch_run(1);
	CHECK_TEXT(chosen_slot(NULL), "0000:04:00.0");
	watch_end();
}

static void make_chip_unknown(int card)
{
	machine_set_text(machine_device_file(card, "ip_discovery/die/0/GC/0/minor"), "99\n");
}

TEST(an_unknown_apu_is_still_an_apu_with_or_without_its_node)
{
	for (int may_open = 0; may_open < 2; may_open++) {
		/* The simulated Strix Halo has vddnb, and Renoir has not. */
		watch_machine(may_open ? "navi21" : "strix-halo", "light");
		sim_add_card(sim, may_open ? "renoir" : "navi21", "light");
		make_chip_unknown(0);
		make_chip_unknown(1);
		sim_set_root(sim, false);
		sim_set_conditions(sim, may_open ? 0 : SIM_NO_PERMISSION);
		CHECK(chosen_slot("all"));
		for (int card = 0; card < 2; card++) {
			CHECK(!gpus.gpu[card].asic.chip);
			CHECK_INT(gpus.gpu[card].apu, card == may_open);
		}
		CHECK_TEXT(chosen_slot(NULL), sim_card_slot(sim, !may_open));
		watch_end();
	}
}

TEST(an_mi300_without_vram_is_an_apu)
{
	static const char vram_total[] = "/sys/bus/pci/devices/0000:03:00.0/mem_info_vram_total";

	watch_machine("mi300x", "idle");
	CHECK(chosen_slot(NULL) && !gpus.gpu[0].apu);
	sim_break_file(sim, vram_total, -EIO);
	CHECK(chosen_slot(NULL) && !gpus.gpu[0].apu);
	sim_set_file(sim, vram_total, "0\n", 2); /* Linux 6.12 */
	CHECK(chosen_slot(NULL) && gpus.gpu[0].apu);
	sim_break_file(sim, vram_total, -ENOENT); /* Linux 7.3 */
	CHECK(chosen_slot(NULL) && gpus.gpu[0].apu);
	watch_end();
}

TEST(an_unknown_chip_is_not_woken_to_be_asked)
{
	watch_machine("navi23", "idle");
	make_chip_unknown(0);
	watch_run(10);
	CHECK(chosen_slot(NULL) && !gpus.gpu[0].apu);
	CHECK(sim_audit(sim, 0).asleep && !sim_audit(sim, 0).counts.wakeups);
	watch_end();
}

TEST(a_chip_before_southern_islands_is_told_why_it_has_no_busy_bits)
{
	struct register_routes routes;

	watch_machine("tahiti-radeon", "light");
	CHECK(chosen_slot(NULL));
	gpus.gpu[0].device_id = 0x6718; /* Cayman */
	identify_chip(&gpus.gpu[0]);
	CHECK_INT(register_routes_survey(&routes, &gpus.gpu[0], ACCESS_AUTO, &watch.err), -ENOTSUP);
	CHECK_CONTAINS(watch.err.text, "no register tables for chips before Southern Islands (PCI id 1002:6718)");
	watch_end();
}

TEST(a_card_is_chosen_by_index_slot_or_node)
{
	static const char *const names[] = { "1",    "0000:04:00.0", "04:00.0", "/dev/dri/card2", "/dev/dri/renderD130",
					     "card2" };

	watch_machine("navi21", "idle");
	sim_add_card(sim, "polaris10", "idle");
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		CHECK_TEXT(chosen_slot(names[i]), "0000:04:00.0");
	CHECK(!chosen_slot("/dev/dri/card0"));
	CHECK_CONTAINS(watch.err.text, "0000:03:00.0");
	watch_end();
}

TEST(each_refusal_names_its_own_cause)
{
	static const struct {
		const char *chip;
		bool root;
		unsigned conditions;
		enum register_access access;
		const char *cure;
	} cases[] = {
		{ NULL, true, 0, ACCESS_AUTO, "--demo" },
		{ "navi21", false, SIM_NO_PERMISSION, ACCESS_AUTO, "usermod" },
		{ "navi21", false, 0, ACCESS_DEBUGFS, "sudo" },
		{ "navi21", false, 0, ACCESS_MMIO, "sudo" },
		{ "navi21", true, SIM_NO_DEBUGFS, ACCESS_DEBUGFS, "mount" },
		{ "navi21", true, SIM_LOCKDOWN, ACCESS_MMIO, "lockdown" },
		{ "unknown", true, 0, ACCESS_MMIO, "unknown chip" },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		watch_machine(cases[i].chip, "steady");
		sim_set_root(sim, cases[i].root);
		sim_set_conditions(sim, cases[i].conditions);
		watch.config.access = cases[i].access;
		CHECK(watch_try_start() < 0);
		CHECK_CONTAINS(watch.err.text, cases[i].cure);
		watch_end();
	}
}
