#include "support/scanning.h"

TEST(scanner_counts_a_shared_client_once_and_reads_it_once)
{
	start("navi21", "full");
	ADD_PROCESS(.pid = PID, .name = "systemd-logind", .gpu_files = 1, .work_share = 0.25, .vram_mib = 300);
	ADD_PROCESS(.pid = PID + 1, .name = "compositor", .gpu_files = 3, .shares_with = PID);
	ADD_PROCESS(.pid = PID + 2, .name = "child", .shares_with = PID);
	scan_after(SECOND);
	CHECK(isnan(process_of(PID + 1)->engine_pct[ENGINE_GFX]));
	scan_after(SECOND);
	CHECK_INT(list->count, 2);
	CHECK_NEAR(list->process[0].engine_pct[ENGINE_GFX], 75, 0.1);
	CHECK_NEAR(process_of(PID + 1)->engine_pct[ENGINE_GFX], 25, 0.1);
	CHECK(process_of(PID + 1)->vram_mib == 300 && process_of(PID + 1)->clients == 1);
	CHECK_INT(process_of(PID + 1)->sharers, 2);
	CHECK_INT(sim_file_reads(sim, proc_file(PID + 1, "fdinfo/2")), 1);
	finish();
}

TEST(scanner_leaves_out_clients_of_other_cards)
{
	start("navi21", "full");
	sim_add_card(sim, "navi31", "full");
	ADD_PROCESS(.pid = PID, .name = "elsewhere", .gpu_files = 1, .card = 1);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK(list->count == 1 && !listed(PID) && !list->problem[0]);
	finish();
}

static double share_after_a_second(uint64_t gfx_ms)
{
	char text[256];

	text_format(text, sizeof(text),
		    "drm-driver:\tamdgpu\ndrm-client-id:\t900\ndrm-pdev:\t%s\ndrm-engine-gfx:\t%llu000000 ns\n",
		    gpus.gpu->slot, (unsigned long long)gfx_ms);
	machine_set_text(proc_file(PID, "fdinfo/0"), text);
	scan_after(SECOND);
	return process_of(PID)->engine_pct[ENGINE_GFX];
}

TEST(scanner_shows_no_false_share_when_a_counter_steps_back)
{
	start("navi21", "idle");
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1);
	share_after_a_second(10000);
	CHECK_NEAR(share_after_a_second(10400), 40, 0.1);
	/* It dips, and catches up. */
	CHECK(isnan(share_after_a_second(9000)));
	CHECK_NEAR(share_after_a_second(11200), 40, 0.1);
	/* It starts again from lower down. */
	CHECK(isnan(share_after_a_second(100)));
	CHECK_NEAR(share_after_a_second(500), 40, 0.1);
	CHECK_NEAR(share_after_a_second(900), 40, 0.1);
	CHECK_NEAR(share_after_a_second(3900), 100, 0);
	finish();
}

TEST(scanner_sees_the_work_of_a_new_process_in_its_first_interval)
{
	start("navi21", "full");
	scan_after(SECOND);
	machine_wait(SECOND / 2);
	ADD_PROCESS(.pid = PID, .name = "new", .gpu_files = 1, .work_share = 0.5);
	scan_after(SECOND / 2);
	CHECK_NEAR(process_of(PID)->engine_pct[ENGINE_GFX], 25, 0.1);
	sim_end_process(sim, PID);
	scan_after(SECOND);
	CHECK(!listed(PID) && !list->unreadable);
	finish();
}

TEST(scanner_sees_a_late_opener_at_once_without_reading_every_descriptor)
{
	start("navi21", "full");
	for (int i = 0; i < 300; i++)
		ADD_PROCESS(.pid = PID + i, .name = "sleeper", .plain_files = 20);
	for (int i = 0; i < 10; i++)
		scan_after(SECOND);

	uint64_t calls = sim_call_count(sim);

	ADD_PROCESS(.pid = PID + 150, .name = "late", .plain_files = 20, .gpu_files = 1, .work_share = 0.5);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID + 150)->engine_pct[ENGINE_GFX], 50, 0.1);
	CHECK(sim_call_count(sim) - calls < 300 * 20 / 10);
	finish();
}

TEST(scanner_finds_in_turn_a_descriptor_that_took_the_place_of_another)
{
	start("navi21", "full");
	for (int i = 0; i < 100; i++)
		ADD_PROCESS(.pid = PID + i, .name = "sleeper", .plain_files = 11);
	scan_after(SECOND);
	ADD_PROCESS(.pid = PID + 99, .name = "swapped", .plain_files = 10, .gpu_files = 1);
	for (int i = 0; i < 62; i++)
		scan_after(SECOND);
	CHECK(listed(PID + 99));
	finish();
}

TEST(scanner_notices_that_a_child_has_opened_its_own_client_under_an_inherited_number)
{
	start("navi21", "full");
	ADD_PROCESS(.pid = PID, .name = "launcher", .gpu_files = 1);
	ADD_PROCESS(.pid = PID + 1, .name = "child", .shares_with = PID);
	scan_after(SECOND);
	CHECK(!listed(PID + 1));
	ADD_PROCESS(.pid = PID + 1, .name = "child", .gpu_files = 1, .work_share = 0.5);
	for (int i = 0; i < 31; i++)
		scan_after(SECOND);
	CHECK_NEAR(process_of(PID + 1)->engine_pct[ENGINE_GFX], 50, 0.1);
	finish();
}

TEST(scanner_counts_unreadable_processes_but_not_kernel_threads)
{
	start("navi21", "full");
	sim_set_root(sim, false);
	scan_after(SECOND);

	int before = list->unreadable;

	ADD_PROCESS(.pid = PID, .name = "theirs", .foreign = true, .gpu_files = 1);
	ADD_PROCESS(.pid = PID + 1, .name = "kworker", .foreign = true);
	machine_set_text(proc_file(PID + 1, "stat"), "5000001 (k) R 1) I 2 0 0 0 -1 69238880 0 0\n");
	scan_after(SECOND);
	CHECK(list->unreadable == before + 1 && !listed(PID));
	/* A young process is tried again at each scan. */
	sim_set_root(sim, true);
	scan_after(MILLISECOND);
	CHECK(list->unreadable <= before && listed(PID));
	finish();
}

TEST(scanner_sees_the_client_that_took_the_place_of_another)
{
	start("navi21", "full");
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1);
	scan_after(SECOND);
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .work_share = 0.25);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->engine_pct[ENGINE_GFX], 25, 0.1);
	CHECK_INT(sim_open_count(sim), 0);
	finish();
}

TEST(scanner_cleans_hostile_names)
{
	start("navi21", "full");
	ADD_PROCESS(.pid = PID, .name = "\033[31m\xff\nx", .command = "a\033]0;b --c\a", .gpu_files = 1);
	scan_after(SECOND);
	CHECK_TEXT(process_of(PID)->name, "?[31m??x");
	CHECK_TEXT(process_of(PID)->command, "a?]0;b --c?");
	finish();
}

TEST(scanner_survives_a_process_that_exits_at_any_call)
{
	for (uint64_t nth = 1; nth < 70; nth++) {
		start("navi21", "full");
		ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 2, .work_share = 0.25);
		sim_fail_call(sim, nth, nth % 2 ? -ENOENT : -ESRCH);
		for (int scan = 0; scan < 8; scan++) {
			scan_after(SECOND);

			double pct = listed(PID) ? listed(PID)->engine_pct[ENGINE_GFX] : NAN;

			CHECK_THAT(isnan(pct) ? scan < 7 : fabs(pct - 25) < 0.1, "call %d, scan %d: %g", (int)nth, scan,
				   pct);
		}
		finish();
	}
}

TEST(scanner_says_why_a_kernel_gives_no_figures)
{
	start("navi21", "full");
	machine_set_text(proc_file(SIM_WORKLOAD_PID, "fdinfo/3"),
			 "pdev:\t0000:03:00.0\npasid:\t32770\nvram mem:\t4096 kB\n");
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK_CONTAINS(list->problem, "5.14 to 5.18");
	CHECK(list->process->vram_mib == 4 && isnan(list->process->engine_pct[ENGINE_GFX]));
	finish();

	start("navi21", "full");
	sim_set_conditions(sim, SIM_OLD_KERNEL);
	scan_after(SECOND);
	CHECK_CONTAINS(list->problem, "no figures");
	CHECK(list->count == 1 && isnan(list->process->vram_mib));
	finish();

	start("hawaii-radeon", "full");
	scan_after(SECOND);
	CHECK_CONTAINS(list->problem, "radeon");
	finish();
}

TEST(root_is_not_told_to_become_root)
{
	start("navi21", "full");
	scan_after(SECOND);
	CHECK_CONTAINS(process_list_hint(list), "CAP_SYS_PTRACE");
	sim_set_root(sim, false);
	scan_after(SECOND);
	CHECK_TEXT(process_list_hint(list), "root can read them");
	finish();
}

TEST(fdinfo_of_linux_7_3_gives_the_same_figures)
{
	start("navi31", "full");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .work_share = 0.25, .vram_mib = 300, .gtt_mib = 7);
	scan_after(SECOND);
	scan_after(SECOND);
	CHECK_NEAR(process_of(PID)->engine_pct[ENGINE_GFX], 25, 0.1);
	CHECK(process_of(PID)->vram_mib == 300 && process_of(PID)->gtt_mib == 7 && !process_tag(process_of(PID)));
	finish();
}

TEST(decoding_is_not_called_encoding_from_vcn_4)
{
	start("navi31", "decode");
	scan_after(SECOND);
	scan_after(10 * SECOND);
	CHECK(isnan(list->process->engine_pct[ENGINE_ENCODE]) && isnan(list->process->engine_pct[ENGINE_DECODE]));
	CHECK_NEAR(list->process->engine_pct[ENGINE_CODEC], 30, 0.5);
	CHECK_NEAR(process_video_pct(list->process), 30, 0.5);
	finish();

	start("navi21", "decode");
	scan_after(SECOND);
	scan_after(10 * SECOND);
	CHECK_NEAR(list->process->engine_pct[ENGINE_DECODE], 30, 0.5);
	CHECK_NEAR(list->process->engine_pct[ENGINE_ENCODE], 0, 0);
	CHECK_NEAR(process_video_pct(list->process), 30, 0.5);
	finish();
}

TEST(scanner_follows_descendants_also_after_their_parent_has_gone)
{
	start("navi21", "full");
	scanner_follow(scanner, PID + 5);
	ADD_PROCESS(.pid = PID + 5, .name = "shell");
	ADD_PROCESS(.pid = PID + 6, .parent = PID + 5, .name = "launcher");
	ADD_PROCESS(.pid = PID + 1, .parent = PID + 6, .name = "game) S 1 (", .gpu_files = 1);
	ADD_PROCESS(.pid = PID + 2, .name = "stranger", .gpu_files = 1);
	scan_after(SECOND);
	sim_end_process(sim, PID + 6);
	ADD_PROCESS(.pid = PID + 3, .parent = PID + 1, .name = "helper", .gpu_files = 1);
	scan_after(SECOND);
	CHECK(process_of(PID + 1)->followed && process_of(PID + 3)->followed && !process_of(PID + 2)->followed);
	finish();
}

TEST(a_process_is_listed_with_its_users_name_or_else_the_number)
{
	start("navi21", "steady");
	ADD_PROCESS(.pid = PID, .name = "before", .gpu_files = 1);
	scan_after(SECOND);
	CHECK_TEXT(process_of(PID)->user, "1000");
	machine_set_text("/etc/passwd", "root:x:0:0::/root:/bin/sh\nbroken\nada\033:x:1000:1000::/home/ada:/bin/sh\n");
	ADD_PROCESS(.pid = PID + 1, .name = "after", .gpu_files = 1);
	scan_after(SECOND);
	CHECK_TEXT(process_of(PID + 1)->user, "ada?");
	finish();
}
