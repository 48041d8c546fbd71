/* Each wave's shader on a live card, against the simulator's own account. */
#include "core/shaders/search.h"
#include "decode/shaders/words.h"
#include "decode/waves/words.h"
#include "support/sim_probe.h"

#define KFD_DEBUGFS "/sys/kernel/debug/kfd"

static const char *const chips[] = { "hawaii", "polaris10", "vega10", "renoir", "navi21", "navi31", "navi48" };
static struct wave_capture capture;

static int search(struct shader_search where)
{
	wave_capture_clear(&capture);

	int ret = shader_inspect(gpus.gpu, &(struct wave_request){ .halt = true, .regs = REGS_SYSTEM }, &where,
				 &capture, &err);

	check_card_is_unharmed();
	return ret;
}

static int search_queue(const char *text)
{
	struct shader_search where = { .scope = SCOPE_QUEUES };

	return queue_choice_parse(text, &where.queues, &err) ?: search(where);
}

static void check_every_wave(const char *packet)
{
	static struct sim_wave truth[8192];
	size_t count = sim_waves(sim, 0, truth, ARRAY_SIZE(truth));

	CHECK(count > 0);
	for (const struct sim_wave *wave = truth; wave < truth + count; wave++) {
		const struct shader *shader = shader_map_find(&capture.shaders, wave->vmid, (int64_t)wave->pc).shader;

		CHECK_THAT(shader, "%s: a wave has no shader: %s", capture.name, notes_text(&capture.notes));
		CHECK_INT(shader->start, wave->shader_address);
		CHECK_CONTAINS(shader->launch.packet, packet);
	}
}

TEST(every_wave_gets_the_draw_or_dispatch_that_started_it)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		machine_start(chips[i], "hang");
		CHECK_INT(search((struct shader_search){ .scope = SCOPE_RING, .ring = "gfx" }), 0);
		check_every_wave("DRAW_INDEX");
		machine_start(chips[i], "full");
		CHECK_INT(search((struct shader_search){ .scope = SCOPE_ALL }), 0);
		check_every_wave("DRAW_INDEX");
	}
}

TEST(every_rocm_wave_gets_its_aql_dispatch_in_each_generation)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		machine_start(chips[i], "rocm");
		CHECK_OK(search_queue("kfd,pid=41870,queue=0"));
		check_every_wave("AQL");
		CHECK_INT(capture.shaders.shader[0]->launch.grid[0], 1 << 20);
		CHECK_INT(capture.shaders.shader[0]->launch.argument[5], 0x3f000000);
	}
}

TEST(a_wrong_ring_or_queue_is_refused_before_any_halt_with_the_choices)
{
	machine_start("mi210", "rocm");
	CHECK_INT(search((struct shader_search){ .scope = SCOPE_RING, .ring = "sdma0" }), -EINVAL);
	CHECK_CONTAINS(err.text, "comp_1.0.0");
	CHECK_INT(search_queue("kfd,comm=other"), -ENOENT);
	CHECK_CONTAINS(err.text, "choose among queue 0 of");
	CHECK_INT(search_queue("kfd,pid=41870,queue=1"), -ENOENT);
	CHECK_INT(search_queue("kfd,pid=0"), -EINVAL);
	CHECK_INT(search_queue("kgd,comm=game"), -ENOENT);
	sim_set_load(sim, 0, "full");
	CHECK_INT(search_queue("kfd"), -ENOENT);
	CHECK_CONTAINS(err.text, "no ROCm queue");
	CHECK_INT(sim_audit(sim, 0).counts.halts, 0);
}

TEST(a_missing_kernel_interface_is_named)
{
	machine_start("mi210", "rocm");
	sim_break_file(sim, "/sys/class/kfd/kfd/proc/41870/queues", -ENOENT);
	CHECK_INT(search_queue("kfd,queue=0"), -ENOENT);
	CHECK_CONTAINS(err.text, "lacks /sys/class/kfd/kfd/proc/41870/queues");
	CHECK_INT(search_queue("kfd"), 0);
	check_every_wave("AQL");
	sim_break_file(sim, KFD_DEBUGFS "/mqds", -ENOENT);
	CHECK_INT(search_queue("kfd"), -ENOENT);
	CHECK_CONTAINS(err.text, "lacks " KFD_DEBUGFS "/mqds");
	CHECK_INT(search((struct shader_search){ .scope = SCOPE_ALL }), 0);
}

/* The kernel's descriptor starts a page. This points it at an s_endpgm past the code that the waves run. */
static void read_with_another_kernel(void *buffer, ssize_t got)
{
	uint32_t *words = buffer;

	if (got == 4096 && words[0] == 1024 && words[4] == 0x100) {
		words[4] = 0x800;
		words[0x800 / 4] = 0xbf810000;
	}
}

TEST(a_pc_outside_the_dispatched_kernel_still_shows_that_dispatch)
{
	char text[SHADER_PHRASE_MAX];

	machine_start("mi210", "rocm");
	machine_after_reads(read_with_another_kernel);
	CHECK_INT(search_queue("kfd"), 0);
	CHECK(capture.group_count > 0);
	for (size_t i = 0; i < capture.group_count; i++) {
		struct shader_place place = shader_map_find(&capture.shaders, SIM_ROCM_VMID, capture.group[i].pc);

		CHECK_INT(place.fit, FIT_OUTSIDE);
		CHECK_CONTAINS(place.shader->launch.packet, "AQL");
		CHECK_CONTAINS(shader_words_place(text, place), "outside compute shader");
	}
}

static void check_process(void)
{
	CHECK(capture.wave_count > 0);
	for (size_t i = 0; i < capture.wave_count; i++) {
		const struct wave_process *process = wave_capture_process(&capture, &capture.wave[i]);

		CHECK_THAT(process, "%s: a wave has no process", capture.name);
		CHECK_INT(process->pid, SIM_WORKLOAD_PID);
		CHECK_TEXT(process->name, "workload");
	}
}

TEST(a_wave_names_its_process_on_a_ring_and_in_a_queue)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		for (int way = 0; way < 3; way++) {
			machine_start(chips[i], way == 2 ? "rocm" : "hang");
			sim_set_conditions(sim, way == 1 ? SIM_LINUX_7_3 : 0);
			CHECK_OK(shader_inspect(gpus.gpu, &(struct wave_request){ 0 }, &(struct shader_search){ 0 },
						&capture, &err));
			check_process();
			wave_capture_clear(&capture);
		}
	}
}

static void inspect_plainly(void)
{
	wave_capture_clear(&capture);
	CHECK_OK(shader_inspect(gpus.gpu, &(struct wave_request){ 0 }, &(struct shader_search){ 0 }, &capture, &err));
}

static void share_workloads_file(int pid, const char *name)
{
	sim_add_process(sim, &(struct sim_process){ .pid = pid, .name = name, .shares_with = SIM_WORKLOAD_PID });
}

TEST(a_wave_does_not_name_another_holder_of_its_programs_file)
{
	machine_start("navi31", "hang");
	share_workloads_file(77, "systemd-logind");
	inspect_plainly();
	check_process();
	sim_set_conditions(sim, SIM_LINUX_7_3);
	share_workloads_file(78, "Xorg");
	inspect_plainly();
	check_process();
}

static int locking_reads;

static void count_locking_reads(void *buffer, ssize_t got)
{
	locking_reads += got > 10 && !memcmp(buffer, "pd_address", 10);
}

TEST(the_file_that_waits_for_a_hung_programs_lock_is_read_only_without_a_pasid)
{
	char path[HOST_PATH_MAX];

	machine_start("navi31", "hang");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	machine_after_reads(count_locking_reads);
	inspect_plainly();
	check_process();
	CHECK_INT(locking_reads, 0);
	sim_break_file(sim, text_format(path, sizeof(path), "/proc/%d/fdinfo", SIM_WORKLOAD_PID), -ENOENT);
	inspect_plainly();
	check_process();
	CHECK(locking_reads > 0);
}

static uint32_t descriptor_low;

static void switch_queue_after_first_read(void *buffer, ssize_t got)
{
	static int reads;
	uint32_t *word = buffer;

	if (got == 4 && *word == descriptor_low && reads++)
		*word += 0x1000;
}

TEST(a_queue_that_leaves_its_slot_between_two_reads_gets_no_vmid)
{
	machine_start("navi21", "rocm");
	CHECK_OK(search_queue("kfd"));
	CHECK_INT(capture.queues.queue->vmid, SIM_ROCM_VMID);
	descriptor_low = (uint32_t)capture.queues.queue->descriptor;
	machine_after_reads(switch_queue_after_first_read);
	CHECK_OK(search_queue("kfd"));
	CHECK_INT(capture.queues.queue->vmid, UNKNOWN);
}

TEST(a_halted_rocm_wave_gets_its_packet_and_work_group_where_the_firmware_records_them)
{
	static const char *const cards[] = { "mi210", "vega10", "navi21", "navi48" };

	for (size_t i = 0; i < ARRAY_SIZE(cards); i++) {
		machine_start(cards[i], "rocm");
		CHECK_OK(search_queue("kfd"));

		CHECK_THAT(capture.shaders.count && capture.queues.count, "%s: %s", cards[i],
			   notes_text(&capture.notes));

		const struct wave *wave = capture.group->wave;

		CHECK_INT(capture.shaders.shader[0]->launch.exact, i > 0);
		CHECK_INT(wave->origin.packet, i ? capture.queues.queue->read_index - 1 : UNKNOWN);
		CHECK_INT(wave->origin.wave_in_group, i ? wave->slot.simd : UNKNOWN);
		CHECK_INT(wave->origin.workgroup[1], i ? 0 : UNKNOWN);
	}
}

static void start_user_queue(const char *chip)
{
	machine_start(chip, "hang");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
}

TEST(the_waves_of_an_amdgpu_user_queue_get_the_draw_that_was_fetched_but_is_not_finished)
{
	for (int i = 0; i < 2; i++) {
		start_user_queue(i ? "navi48" : "navi31");
		CHECK_OK(search_queue("kgd,type=gfx,queue=1"));
		check_every_wave("DRAW_INDEX");
		check_process();
		CHECK(capture.queues.count == 1 && capture.queues.queue->vmid == SIM_VMID);
		CHECK_INT(capture.queues.queue->read_index, capture.queues.queue->write_index);
		CHECK_INT(user_queue_pending(capture.queues.queue), 16);
		CHECK_INT(search_queue("kgd,client=999"), -ENOENT);
		CHECK_CONTAINS(err.text, "choose among queue 1 of workload");
	}
}

/* Only the page of a graphics MQD has a ring's size at this word, and nothing before it. */
static void read_freed_descriptor(void *buffer, ssize_t got)
{
	uint32_t *words = buffer;

	if (got == 4096 && !words[0] && words[145] == 7)
		memset(buffer, 0, 4096);
}

TEST(a_queue_that_goes_away_is_named_and_the_waves_stay)
{
	start_user_queue("navi31");
	machine_after_reads(read_freed_descriptor);
	CHECK_OK(search_queue("kgd"));
	CHECK_CONTAINS(notes_text(&capture.notes), "queue 1 of workload");
	CHECK_INT(user_queue_pending(capture.queues.queue), UNKNOWN);
	check_process();
}

static void read_slowly(void *buffer, ssize_t got)
{
	(void)buffer, (void)got;
	timebase_sleep_until(gpus.gpu->host->time, host_now(gpus.gpu->host) + 100 * MICROSECOND);
}

TEST(a_scan_that_is_cut_short_says_so_first)
{
	char text[PHRASE_MAX];

	machine_start("navi31", "hang");
	machine_after_reads(read_slowly);

	struct wave_request request = { .scan_until_ns = host_now(gpus.gpu->host) + 100 * MILLISECOND };

	CHECK_OK(shader_inspect(gpus.gpu, &request, &(struct shader_search){ 0 }, &capture, &err));
	CHECK(capture.unread_slots > 0);
	CHECK(text_after(wave_words_headline(text, &capture), "Scan cut short: only "));
}
