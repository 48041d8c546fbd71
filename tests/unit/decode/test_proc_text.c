/* The parsers of /proc's stat and cgroup files. */
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "decode/cgroup.h"
#include "decode/proc_stat.h"
#include "test.h"

#define ID "3f2a9c1b7d4e58a6c0917be2d44f6a3b8e5d1c7f09a2b64e3d8c5f1a7b90e246"
#define USER "0::/user.slice/user-1000.slice/user@1000.service/"
#define TASK \
	"77 (a) S (b) R 1 77 77 0 -1 4194304 90 0 0 0 1200 34 500 600 20 -5 9 0 8812 5603328 402 18446744073709551615"

static const char *const cgroups[][2] = {
	{ "0::/system.slice/docker-" ID ".scope\n", "docker:3f2a9c1b7d4e" },
	{ "12:pids:/\n11:memory:/docker/" ID "\n0::/\n", "docker:3f2a9c1b7d4e" },
	{ USER "user.slice/libpod-" ID ".scope/container\n", "podman:3f2a9c1b7d4e" },
	{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod5c1e0b7a_11d2_4c3e_9a55_0242ac120002.slice/docker-" ID
	  ".scope\n",
	  "kubernetes:5c1e0b7a" },
	{ "4:cpu,cpuacct:/kubepods/pod5c1e0b7a-11d2-4c3e-9a55-0242ac120002/" ID "\n", "kubernetes:5c1e0b7a" },
	{ USER "app.slice/app-flatpak-org.mozilla.firefox-4410.scope\n", "flatpak:org.mozilla.firefox" },
	{ USER "app.slice/app-flatpak-org.a.b\\x2dc-7.scope\n", "flatpak:org.a.b-c" },
	{ USER "app-flatpak-\033[2J=\"\xff-7.scope\n", "flatpak:__2J___" },
	{ "0::/system.slice/slurmstepd.scope/job_4182/step_batch/user/task_0\n", "slurm:4182" },
	{ "5:freezer:/slurm/uid_1000/job_77/step_0\n", "slurm:77" },
	{ USER "user.slice/libpod-conmon-" ID ".scope\n", "" },
	{ "0::/system.slice/docker.service\n", "" },
	{ "0::/system.slice/flatpak-system-helper.service\n", "" },
	{ "0::/build/job_12/podcafe1234\n", "" },
	{ "0::/\n", "" },
	{ "", "" },
};

TEST(a_cgroup_names_its_container_and_a_container_engine_itself_is_in_none)
{
	char name[64];

	for (size_t i = 0; i < ARRAY_SIZE(cgroups); i++)
		CHECK_TEXT(cgroup_container(cgroups[i][0], name, sizeof(name)), cgroups[i][1]);
}

TEST(stat_files_are_read_by_the_fields_of_their_manual_page)
{
	struct machine_stat machine;
	struct task_stat task;

	CHECK(task_stat_parse(TASK, &task));
	CHECK_TEXT(task.name, "a) S (b");
	CHECK(task.ticks == 1234 && task.threads == 9 && task.started == 8812 && task.resident_pages == 402);
	CHECK(!task_stat_parse("77 (a) S 1 77 77 0", &task) && !task_stat_parse("77 (a)", &task));
	CHECK(machine_stat_parse("cpu  1 2 4 8 16 32 64 128 256 512\ncpu0 1", &machine));
	CHECK(machine.busy_ticks == 231 && machine.all_ticks == 255);
	CHECK(!machine_stat_parse("cpu  1 2 4\ncpu0 1 2 3 4 5 6 7 8", &machine));
}

static char *damaged(char *out, size_t size, const char *text, uint64_t *seed)
{
	uint32_t length = (uint32_t)strlen(text_copy(out, size, text));

	for (int i = 0; length && i < 3; i++)
		out[random_below(seed, length)] = (char)random_below(seed, 256);
	return out;
}

TEST(damaged_stat_and_cgroup_files_give_only_clean_text)
{
	char text[512], name[24], clean[64];
	struct task_stat task;
	uint64_t seed = 14;

	for (size_t i = 0; i < 5000; i++) {
		damaged(text, sizeof(text), cgroups[i % ARRAY_SIZE(cgroups)][0], &seed);
		for (const char *at = cgroup_container(text, name, sizeof(name)); *at; at++)
			CHECK(*at > ' ' && *at <= 'z' && !strchr("\"\\,<&", *at));
		if (task_stat_parse(damaged(text, sizeof(text), TASK, &seed), &task))
			CHECK_TEXT(text_clean(clean, sizeof(clean), task.name), task.name);
	}
}
