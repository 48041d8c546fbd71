/* The machines of --demo. */
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/kernel.h"

#define SCRIPT(...) ((const struct sim_act[]){ __VA_ARGS__, { NULL, 0 } })
#define ALWAYS(load) SCRIPT({ load, 0 })

struct demo_card {
	const char *chip, *command;
	const struct sim_act *script;
	int voltage_offset_mv;
};

struct scenario { /* NOLINT(clang-analyzer-optin.performance.Padding): in the order of the table's columns */
	const char *name;
	bool desktop; /* Runs on the first card. */
	struct demo_card card[4];
	unsigned conditions;
};

/* clang-format off */
#define GAME "/games/skyforge/skyforge --vulkan"
#define TRAINING "/usr/bin/python3 train.py --batch 64"
#define DOCKER "/system.slice/docker-3f2a9c1b7d4e58a6c0917be2d44f6a3b8e5d1c7f09a2b64e3d8c5f1a7b90e246.scope"
#define FLATPAK "/user.slice/user-1000.slice/user@1000.service/app.slice/app-flatpak-org.mozilla.firefox-39001.scope"
#define PLAYING SCRIPT({ "game", 19 }, { "game-crowd", 11 }, { "game", 8 }, { "game-loading", 4 })
/* Each act is a whole number of frames. */
#define BENCHMARK SCRIPT({ "game", 10 }, { "hitch", .2 }, { "game-crowd", 10 }, { "hitch", .2 }, { "game", 10 })
static const struct scenario scenarios[] = {
	{ "game", true, { { "navi31", GAME, PLAYING, 0 } }, 0 },
	{ "compute", false, { { "mi210", TRAINING, SCRIPT({ "compute", 14 }, { "compute-input", 3 }), 0 } }, 0 },
	{ "video", true, { { "polaris10", "/usr/bin/mpv --hwdec=vaapi film.mkv", ALWAYS("video"), 0 } }, 0 },
	{ "idle", true, { { "navi21", "/usr/bin/kitty", SCRIPT({ "idle", 20 }, { "desktop", 3 }), 0 } }, 0 },
	{ "throttled", true, { { "navi48", GAME, SCRIPT({ "throttled", 30 }, { "overheated", 45 }), 0 } }, 0 },
	{ "cpu-bound", true, { { "navi31", GAME, ALWAYS("cpu-bound"), 0 } }, 0 },
	{ "evicting", true, { { "polaris10", GAME, SCRIPT({ "evicting", 25 }, { "game", 5 }), 0 } }, 0 },
	{ "laptop", true, { { "renoir", "/usr/bin/kitty", ALWAYS("desktop"), 0 },
			    { "navi23", GAME, SCRIPT({ "game", 8 }, { "idle", 25 }), 0 } }, 0 },
	{ "multi", true, { { "navi31", GAME, PLAYING, 0 },
			   { "mi210", TRAINING, ALWAYS("compute"), 0 },
			   { "vega10", "/usr/bin/ffmpeg -hwaccel vaapi -i talk.mkv talk.mp4", ALWAYS("video"), 0 },
			   { "navi23", "/usr/bin/blender", ALWAYS("idle"), 0 } }, 0 },
	/* Ten seconds is the kernel's timeout for a graphics job. */
	{ "hang", true, { { "navi31", GAME, SCRIPT({ "hang", 10 }, { "reset", 1.5 }, { "desktop", 3 }, { "game", 8 }), 0 } }, 0 },
	{ "capped", true, { { "navi31", GAME, ALWAYS("capped"), 0 } }, 0 },
	{ "ryzen-ai", true, { { "strix-halo", "/usr/bin/llama-server -m model.gguf",
				SCRIPT({ "prompt", 5 }, { "tokens", 12 }), 0 } }, SIM_LINUX_7_3 },
	{ "instinct", false, { { "mi300x", TRAINING, SCRIPT({ "compute", 14 }, { "compute-input", 3 }), 0 } }, SIM_LINUX_7_3 },
	{ "handheld", false, { { "vangogh", GAME, SCRIPT({ "handheld", 25 }, { "throttled", 10 }), 0 } }, 0 },
	{ "stock", true, { { "navi31", GAME, BENCHMARK, 0 } }, 0 },
	{ "undervolted", true, { { "navi31", GAME, BENCHMARK, -65 } }, 0 },
};

static const struct sim_process desktop[] = {
	{ .pid = 2210, .name = "gnome-shell", .command = "/usr/bin/gnome-shell", .plain_files = 6, .gpu_files = 2,
	  .work_share = .045, .vram_mib = 96, .gtt_mib = 24, .cpu_pct = 4, .rss_mib = 310 },
	{ .pid = 2391, .parent = 2210, .name = "Xwayland", .command = "/usr/bin/Xwayland :0 -rootless",
	  .plain_files = 4, .gpu_files = 1, .work_share = .004, .vram_mib = 24, .gtt_mib = 6, .cpu_pct = 1, .rss_mib = 70 },
	{ .pid = 39004, .name = "firefox", .command = "/usr/lib/firefox/firefox", .plain_files = 9, .gpu_files = 1,
	  .work_share = .018, .vram_mib = 40, .gtt_mib = 16, .cpu_pct = 9, .rss_mib = 620, .cgroup = FLATPAK },
	{ .pid = 39077, .parent = 39004, .name = "RDD Process", .command = "/usr/lib/firefox/firefox -contentproc rdd",
	  .plain_files = 3, .gpu_files = 1, .shares_with = 39004, .rss_mib = 45, .cgroup = FLATPAK },
};
/* clang-format on */

static void add_demo_card(struct sim *sim, const struct demo_card *demo)
{
	int index = sim_add_card(sim, demo->chip, "idle");

	/* The job has three of the four partitions, and not the one whose registers can be read. */
	if (sim_chip_has(sim->card[index].chip, CHIP_XCCS)) {
		sim_set_partitions(sim, index, 4, 0xe);
		sim_add_ecc_errors(sim, index, 12, 0);
	}

	SIM_LOCK;

	sim->card[index].voltage_offset_mv = demo->voltage_offset_mv;
	sim_card_play(&sim->card[index], demo->script);
	sim_proc_name_workload(&sim->card[index], demo->command, strcmp(demo->command, TRAINING) ? NULL : DOCKER);
}

const char *sim_demo_name(size_t index)
{
	return index < ARRAY_SIZE(scenarios) ? scenarios[index].name : NULL;
}

int sim_demo_new(const char *name, struct host **out, struct error *err)
{
	char names[256] = "";

	for (const struct scenario *scenario = scenarios; scenario < scenarios + ARRAY_SIZE(scenarios); scenario++) {
		text_append(names, sizeof(names), "%s%s", names[0] ? ", " : "", scenario->name);
		if (name[0] && strcmp(name, scenario->name))
			continue;

		struct sim *sim = sim_new(timebase_real());

		sim_set_conditions(sim, scenario->conditions);
		for (size_t i = 0; i < ARRAY_SIZE(scenario->card) && scenario->card[i].chip; i++)
			add_demo_card(sim, &scenario->card[i]);
		for (size_t i = 0; scenario->desktop && i < ARRAY_SIZE(desktop); i++)
			sim_add_process(sim, &desktop[i]);
		*out = sim_host(sim);
		return 0;
	}
	return error_set(err, -EINVAL, "there is no demo called '%s': choose one of %s", name, names);
}
