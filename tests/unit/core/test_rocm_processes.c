/* Processes whose work bypasses the kernel's scheduler: ROCm's, and those with user queues. */
#include "core/device/identify.h"
#include "support/scanning.h"

#define ADD_ROCM(...) ADD_PROCESS(.name = "python3", .gpu_files = 1, .rocm = true, __VA_ARGS__)

static const unsigned kernels[] = { 0, SIM_LINUX_7_3 };

static const char *kfd_file(int pid, const char *name)
{
	static char path[96];

	return text_format(path, sizeof(path), "/sys/class/kfd/kfd/proc/%d/%s", pid, name);
}

TEST(rocm_use_of_compute_and_dma_is_unknown_and_its_memory_counts_once)
{
	start("mi210", "rocm");
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK(list->count == 1 && list->process->rocm);
	CHECK(isnan(list->process->engine_pct[ENGINE_COMPUTE]) && isnan(list->process->engine_pct[ENGINE_DMA]));
	CHECK_NEAR(list->process->vram_mib, sim_sensors(sim, 0).vram_mib, 1);
	finish();
}

TEST(rocm_marks_a_process_only_on_the_card_that_it_has_used)
{
	start("navi31", "idle");
	sim_add_card(sim, "mi210", "idle");
	ADD_ROCM(.pid = PID, .card = 1, .vram_mib = 900);
	ADD_ROCM(.pid = PID + 1);
	scan_after(SECOND);
	CHECK(!listed(PID) && !process_of(SIM_WORKLOAD_PID)->rocm);
	/* A queue is enough. */
	CHECK(process_of(PID + 1)->rocm);
	sim_end_process(sim, PID + 1);
	scan_after(SECOND);
	CHECK_INT(list->count, 1);
	finish();
}

TEST(rocm_processes_in_a_container_are_listed_once_under_their_own_pids)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		start("navi31", "rocm");
		sim_set_conditions(sim, SIM_CONTAINER | kernels[i]);
		ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .vram_mib = 700);
		ADD_ROCM(.pid = PID + 1, .vram_mib = 1400);
		ADD_ROCM(.pid = PID + 2, .vram_mib = 700);
		ADD_ROCM(.pid = PID + 3, .vram_mib = 1400);
		scan_after(SECOND);
		CHECK_INT(list->count, 5);
		CHECK(process_of(SIM_WORKLOAD_PID)->rocm && process_of(PID + 1)->rocm && process_of(PID + 3)->rocm);
		CHECK(process_of(PID + 2)->rocm && !process_of(PID)->rocm);
		CHECK(process_of(PID + 1)->vram_mib == 1400 && process_of(PID + 2)->vram_mib == 700);
		finish();
	}
}

TEST(a_rocm_process_outside_the_container_does_not_take_the_name_of_one_inside)
{
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		start("navi31", "idle");
		sim_set_conditions(sim, SIM_CONTAINER | kernels[i]);
		ADD_ROCM(.pid = PID, .vram_mib = 3000, .outside = true);
		ADD_PROCESS(.pid = PID + SIM_HOST_PID_OFFSET, .name = "bash", .plain_files = 3);
		scan_after(SECOND);

		const struct process *outsider = process_of(PID + SIM_HOST_PID_OFFSET);

		CHECK(list->count == 2 && outsider->rocm && outsider->has_host_pid && outsider->vram_mib == 3000);
		CHECK_TEXT(outsider->name, "?");
		finish();
	}
}

TEST(rocm_memory_on_an_apu_counts_once_as_gtt)
{
	for (int contained = 0; contained < 2; contained++) {
		start("strix-halo", "idle");
		sim_set_conditions(sim, SIM_LINUX_7_3 | (contained ? SIM_CONTAINER : 0));
		ADD_ROCM(.pid = PID, .vram_mib = 1400);
		scan_after(SECOND);
		CHECK(list->count == 2 && process_of(PID)->rocm);
		CHECK(process_of(PID)->vram_mib == 0 && process_of(PID)->gtt_mib == 1400);
		finish();
	}
}

TEST(rocm_memory_of_another_user_comes_from_kfd_alone)
{
	start("strix-halo", "idle");
	sim_set_root(sim, false);
	ADD_ROCM(.pid = PID, .vram_mib = 1400, .foreign = true);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->vram_mib) && process_of(PID)->gtt_mib == 1400);
	finish();

	start("navi31", "idle");
	sim_set_root(sim, false);
	ADD_ROCM(.pid = PID, .vram_mib = 1400, .foreign = true);
	scan_after(SECOND);
	CHECK(process_of(PID)->vram_mib == 1400 && isnan(process_of(PID)->gtt_mib));
	CHECK_TEXT(process_of(PID)->name, "python3");
	finish();
}

TEST(rocm_memory_on_an_mi300a_is_never_vram)
{
	start("mi300x", "idle");
	sim_break_file(sim, "/sys/bus/pci/devices/0000:03:00.0/mem_info_vram_total", -ENOENT);
	sim_break_file(sim, "/sys/bus/pci/devices/0000:03:00.0/mem_info_vram_used", -ENOENT);
	identify_chip(&gpus.gpu[0]);
	sim_set_root(sim, false);
	ADD_ROCM(.pid = PID, .vram_mib = 1400, .foreign = true);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->vram_mib) && process_of(PID)->gtt_mib == 1400);
	finish();
}

TEST(rocm_memory_of_further_contexts_is_added)
{
	start("navi31", "idle");
	ADD_ROCM(.pid = PID, .vram_mib = 100);
	machine_set_text("/sys/devices/virtual/kfd/kfd/proc/5000000/context_0/vram_51200", "52428800\n");
	scan_after(SECOND);
	CHECK(list->count == 2 && process_of(PID)->vram_mib == 150);
	finish();
}

TEST(rocm_memory_that_no_file_gives_is_unknown)
{
	start("navi31", "idle");
	ADD_ROCM(.pid = PID);
	sim_break_file(sim, kfd_file(PID, "vram_51200"), -EIO);
	scan_after(SECOND);
	CHECK(process_of(PID)->rocm && isnan(process_of(PID)->vram_mib));
	finish();
}

TEST(a_user_queue_makes_the_shares_of_its_process_unknown_and_of_no_other)
{
	start("navi31", "steady");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
	ADD_PROCESS(.pid = PID, .name = "idler", .gpu_files = 1);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK(list->process->pid == SIM_WORKLOAD_PID && list->process->user_queue);
	CHECK(isnan(list->process->engine_pct[ENGINE_GFX]) && isnan(list->process->engine_pct[ENGINE_COMPUTE]));
	CHECK(!process_of(PID)->user_queue && process_of(PID)->engine_pct[ENGINE_GFX] == 0);
	finish();
}

TEST(without_kernel_queues_no_share_is_0_unless_a_doorbell_shows_whose_the_work_is)
{
	machine_start("navi31", "idle");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	machine_set_text("/sys/module/amdgpu/parameters/user_queue", "2\n");
	scanner = scanner_new(host, &gpus);
	ADD_PROCESS(.pid = PID, .name = "idler", .gpu_files = 1);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID)->engine_pct[ENGINE_GFX]));
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
	scan_after(SECOND);
	CHECK(process_of(PID)->engine_pct[ENGINE_GFX] == 0);
	finish();
}
