#include "analysis/compare/schedule.h"
#include "record/mesa.h"
#include "record/metadata.h"
#include "support/sim_machine.h"

TEST(a_steady_drift_favours_neither_side_of_an_experiment)
{
	unsigned orders_seen = 0;

	for (uint64_t seed = 0; seed < 200; seed++) {
		bool *b_first = schedule_pairs(8, seed);
		int b_places = 0;

		for (int pair = 0; pair < 8; pair++)
			b_places += 2 * pair + !b_first[pair];
		CHECK_INT(b_places, (0 + 15) * 16 / 2 / 2);
		orders_seen |= 1u << (b_first[0] | b_first[2] << 1 | b_first[4] << 2 | b_first[6] << 3);
		free(b_first);
	}
	CHECK_INT(orders_seen, 0xffff);
}

TEST(the_version_is_that_of_the_mesa_that_a_process_has_loaded)
{
	static const char maps[] = "7f00-7f10 r-xp 0 08:01 5   /usr/lib/libc.so.6\n7f20-7f30 rw-p 0 00:00 0\n"
				   "7f30-7f40 r-xp 0 08:01 6   /opt/my mesa/libvulkan_radeon.so\n";
	static const char strings[] = "Mesa 9.2 had a bug\0Mesa %s\0%u.%u Mesa 25.0.0-devel (git-1a2b3c4d5e)%s";

	machine_boot(NULL, NULL);
	machine_set_text("/proc/77/maps", maps);
	/* Wherever the pieces in which the file is read happen to end. */
	for (size_t place = 65536 - sizeof(strings); place < 65540; place += 3) {
		char *driver = memory_new(1, 70000), version[96] = "";

		memcpy(driver + place, strings, sizeof(strings));
		sim_set_file(sim, "/proc/77/root/opt/my mesa/libvulkan_radeon.so", driver, 70000);
		mesa_read_version(host, mesa_open_loaded(host, 77), version, sizeof(version));
		CHECK_TEXT(version, "25.0.0-devel (git-1a2b3c4d5e)");
		free(driver);
	}
	CHECK(mesa_open_loaded(host, 78) < 0);
	machine_stop();
}

TEST(the_settings_are_those_that_the_process_was_started_with)
{
	static const char variables[] = "HOME=/x\0RADV_PERFTEST=a b\0AMD_API_TOKEN=t\0GALLIUM_HUD=fps";
	struct log_meta *meta = log_meta_new();
	struct dict added = { 0 };

	machine_boot(NULL, NULL);
	sim_set_file(sim, "/proc/77/environ", variables, sizeof(variables));
	dict_set(&meta->environment, "AMD_DEBUG", "unset by a wrapper");
	dict_set(&added, "GALLIUM_HUD", "fps");
	metadata_add_settings_of(meta, host, 77, &added);
	CHECK_INT(meta->environment.count, 1);
	CHECK_TEXT(dict_get(&meta->environment, "RADV_PERFTEST"), "a b");
	dict_clear(&added);
	log_meta_free(meta);
	machine_stop();
}
