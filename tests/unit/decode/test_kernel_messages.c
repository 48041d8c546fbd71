/* The driver's one-line messages. Each input follows a format string of Linux 6.12 or 7.3, in the file beside it. */
#include "base/random.h"
#include "decode/hang/kernel/incident.h"
#include "test.h"

#define CARD "amdgpu 0000:03:00.0: "
#define TIMEOUT CARD "ring gfx_0.0.0 timeout, signaled seq=7, emitted seq=9\n"
#define PROCESS CARD " Process a game pid 70 thread a game:cs0 pid 71\n"
#define MES CARD "MES failed to respond to msg=REMOVE_QUEUE\n"
#define WEDGED CARD "[drm] device wedged, but no recovery needed\n"

static const struct {
	const char *message, *kind;
} samples[] = {
	{ "device lost from bus!", "device_lost" }, /* amdgpu.h */
	{ "SMU: bus error for message: GetSmuVersion(2) response:0xFFFFFFFF", "device_lost" }, /* smu_cmn.c */
	{ "SMU: No response msg_reg: 12 resp_reg: 0", "smu" },
	{ "SMU: valid command, bad prerequisites msg_reg: 12 resp_reg: fd", "smu_command" },
	{ "ERROR: GPU over temperature range(SW CTF) detected!", "thermal_shutdown" }, /* amdgpu_smu.c */
	{ "MES(1) failed to respond to msg=MISC (WAIT_REG_MEM)", "mes" }, /* mes_v12_0.c */
	{ "MES(3, 0) failed to respond to msg=14", "mes" }, /* mes_v12_1.c */
	{ "PSP resume failed", "psp" }, /* amdgpu_psp.c */
	{ "psp gfx command LOAD_TA(0x1) failed and response status is (0x7)", "psp_command" },
	{ "failed to write reg 28b4 wait reg 28c6", "kiq" }, /* amdgpu_gmc.c */
	{ "[drm:amdgpu_ring_test_helper [amdgpu]] *ERROR* ring kiq_0.2.1.0 test failed (-110)", "ring_test" },
	{ "IB test failed on sdma0 (-110).", "ring_test" }, /* amdgpu_ib.c */
	{ "resume of IP block <smu> failed -62", "resume" }, /* amdgpu_ip.c */
	{ "ASIC reset failed with error, -62 for drm dev, 0000:03:00.0", "reset_error" }, /* amdgpu_device.c */
	{ "Illegal register access in command stream", "illegal_register" }, /* gfx_v11_0.c */
	{ "Illegal instruction in SDMA command stream", "illegal_instruction" }, /* cik_sdma.c */
	{ "sq_intr: error, se 1, data 0x0, sh 0, priv 0, wave_id 1, simd_id 2, cu_id 3, err_type 1",
	  "shader_instruction" },
	{ "sq_intr: error, detail 0x00000000, type 2, sh 0, priv 1, wave_id 0, simd_id 0, wgp_id 0", "shader_memory" },
	{ "XCC 2: Queue preemption failed for queue with doorbell_id: 80004008", "preemption" }, /* kfd_mqd_manager.c */
	{ "queue id 0x2 at pasid 0x8003 is reset", "queue_reset" }, /* kfd_device_queue_manager.c */
	{ "{4}socket: 0, die: 1, 2 new uncorrectable hardware errors detected in umc block", "ras_uncorrectable" },
	{ "{5}socket: 0, die: 1, 2 new correctable hardware errors detected in umc block", "ras_corrected" },
	{ "poison is consumed by client 10, kick off gpu reset flow", "ras_poison" }, /* kfd_int_process_v9.c */
	{ "[drm] *ERROR* [CRTC:80:crtc-0] flip_done timed out", "flip_timeout" }, /* drm_atomic_helper.c */
	{ "VCN[0] is not responding, giving up!!!", "video" }, /* vcn_v4_0.c */
	{ "Unable to change power state from D3cold to D0, device inaccessible", "device_lost" }, /* pci.c */
	{ "not ready 65535ms after resume; giving up", "device_lost" },
	{ "PCIe Bus Error: severity=Uncorrectable (Fatal) (Inaccessible)", "pcie_error" }, /* aer.c */
	{ "PM: failed to resume async: error -62", "resume" }, /* power/main.c */
	{ "radv: GPU hang detected...", "radv_hang" }, /* Mesa's radv_debug.c */
	{ "ring umsch timeout, emitted fence 12", "firmware" }, /* amdgpu_umsch_mm.c */
};

/* The kinds of its events, as "timeout reset". */
static const char *kinds_of(const char *text)
{
	static char kinds[1024];
	struct kernel_log log;

	*kinds = '\0';
	kernel_log_parse(text, &log);
	for (size_t i = 0; i < log.count; i++)
		text_append(kinds, sizeof(kinds), "%s%s", i ? " " : "", kernel_event_key(&log.event[i]));
	kernel_log_clear(&log);
	return kinds;
}

static const char *summary_of(const char *text)
{
	static char summary[INCIDENT_TEXT_MAX];
	struct kernel_log log;

	kernel_log_parse(text, &log);
	CHECK(log.count);

	struct incident incident = incident_main(&log);

	incident_describe(summary, &incident);
	kernel_log_clear(&log);
	return summary;
}

TEST(a_message_is_known_behind_any_prefix_and_not_from_another_driver)
{
	static const char *const prefixes[] = {
		"",
		CARD "amdgpu: ",
		"[   12.500000] " CARD,
		"> `kern  :err   : [Mon Mar  2 01:02:03 2026] " CARD,
		"- Mar  2 01:02:03 box kernel: [   12.500000] " CARD,
		"2026-03-02T01:02:03,500000+01:00 " CARD,
	};
	char text[512];

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		/* Alone, a line is known only by its start. */
		for (size_t j = samples[i].kind[0] != 'm'; j < ARRAY_SIZE(prefixes); j++)
			CHECK_TEXT(kinds_of(text_format(text, sizeof(text), "%s%s\n", prefixes[j], samples[i].message)),
				   samples[i].kind);
		CHECK_TEXT(kinds_of(text_format(text, sizeof(text), "i915 0000:00:02.0: %s\n", samples[i].message)),
			   "");
	}
}

TEST(a_healthy_boot_and_suspend_have_no_event)
{
	CHECK_TEXT(kinds_of(CARD "ring gfx_0.0.0 uses VM inv eng 0 on hub 0\n" CARD "MODE2 reset\n" CARD
				 "PSP is resuming...\n" CARD "SMU is resumed successfully!\n" CARD
				 "RAS: optional ras ta ucode is not available\n"
				 "Mar 02 01:02:03 box make[7]: unit ring test failed\n"),
		   "");
}

TEST(a_log_reads_the_same_without_its_newlines)
{
	static const char *const forms[] = { "%.0d",
					     "[ %4d.000000] ",
					     "Mar  2 01:02:%02d box kernel: ",
					     "2026-03-02T01:02:%02d+0100 box kernel: ",
					     "[Mon Mar  2 01:02:%02d 2026] ",
					     "Mar 12 01:02:03 box kernel: [ %d.5] ",
					     "[ %d.5] box kernel: ",
					     "Mon 2026-03-02 01:02:%02d CET box kernel: ",
					     "Mar 02 01:02:%02d kernel: " };
	uint64_t seed = 16;

	for (size_t round = 0; round < 20 * ARRAY_SIZE(forms); round++) {
		size_t form = round % ARRAY_SIZE(forms);
		char text[4096] = "", want[1024];

		for (int i = 0; i < 8; i++) {
			text_append(text, sizeof(text), forms[form], form ? i : 0);
			text_append(text, sizeof(text), CARD "%s\n",
				    samples[random_below(&seed, ARRAY_SIZE(samples))].message);
		}
		text_copy(want, sizeof(want), kinds_of(text));
		for (char *at = text; (at = strchr(at, '\n'));)
			*at = ' ';
		CHECK_TEXT(kinds_of(text), want);
	}
}

TEST(each_of_the_journals_formats_gives_its_time)
{
	/* journalctl(1), --output and --no-hostname */
	static const char *const cases[][2] = {
		{ "Mar 02 01:02:03.500000 box", "Mar 02 01:02:03.500000" },
		{ "$ journalctl -k Mar 02 01:02:03", "Mar 02 01:02:03" },
		{ "Mon 2026-03-02 01:02:03 CET box", "Mon 2026-03-02 01:02:03" },
		{ "1772409723.500000 box", "1772409723.500000" },
		{ "[   12.500000] box", "12.500000" },
	};
	char text[256];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kernel_log log;

		kernel_log_parse(text_format(text, sizeof(text), "%s kernel: " MES, cases[i][0]), &log);
		CHECK_INT(log.count, 1);
		CHECK_TEXT(log.event->time, cases[i][1]);
		kernel_log_clear(&log);
	}
}

TEST(interleaved_floods_fold_into_one_event_each)
{
	struct kernel_log log;
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	for (int i = 0; i < 2000; i++)
		fprintf(stream,
			"[%d.0] " CARD "MES failed to respond to msg=%d\n[%d.1] " CARD "Failed to evict queue %d\n", i,
			i, i, i);
	fclose(stream);
	kernel_log_parse(text, &log);
	CHECK_INT(log.count, 2);
	CHECK_INT(log.event[0].count, 2000);
	CHECK_INT(log.event[1].count, 2000);
	CHECK_INT(log.event[0].quote_count, 1);
	kernel_log_clear(&log);
	free(text);
}

TEST(each_kind_of_reset_has_its_scope_source_and_result)
{
	static const struct {
		const char *text;
		enum reset_scope scope;
		enum reset_result result;
		int64_t source;
	} cases[] = {
		{ CARD "Starting gfx_0.0.0 ring reset\n" CARD "Ring gfx_0.0.0 reset succeeded\n" WEDGED, SCOPE_RING,
		  RESET_SUCCEEDED, NOT_GIVEN },
		{ CARD "Starting gfx_v8_0 IP block soft reset\n" CARD "Failed gfx_v8_0 IP block soft reset: -110\n",
		  SCOPE_BLOCK, RESET_FAILED, NOT_GIVEN },
		{ CARD "GPU reset begin!. Source:  6\n" CARD "GPU reset(1) failed with error -62\n", SCOPE_GPU,
		  RESET_FAILED, 6 },
		{ WEDGED, SCOPE_UNKNOWN, RESET_SUCCEEDED, NOT_GIVEN },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kernel_log log;

		kernel_log_parse(cases[i].text, &log);
		CHECK_INT(log.count, 1);
		CHECK_INT(log.event->scope, cases[i].scope);
		CHECK_INT(log.event->result, cases[i].result);
		CHECK_INT(log.event->source, cases[i].source);
		kernel_log_clear(&log);
	}
}

TEST(a_process_line_is_a_user_queue_hang_only_on_its_own)
{
	CHECK_TEXT(kinds_of(PROCESS WEDGED PROCESS WEDGED), "user_queue reset user_queue reset");
	CHECK_TEXT(kinds_of(TIMEOUT PROCESS), "timeout");
	CHECK_TEXT(kinds_of("[1.0] " TIMEOUT "[90.0] " PROCESS), "timeout user_queue");
	CHECK_TEXT(kinds_of(PROCESS CARD "  in page starting at address 0x0000000000001000 from client 10\n"),
		   "page_fault");
}

TEST(the_summary_starts_with_the_cause_of_the_latest_hang)
{
#define ILLEGAL "[drm:gfx_v11_0_bad_op_irq [amdgpu]] *ERROR* Illegal opcode in command stream\n"
#define WARNING CARD "[drm] REG_WAIT timeout 1us * 10 tries - optc1_wait_for_state line:839\n"
	static const char *const cases[][2] = {
		{ TIMEOUT PROCESS ILLEGAL, "A command stream had an illegal opcode." },
		{ TIMEOUT CARD "GPU reset begin!\n" ILLEGAL, "A job on ring gfx_0.0.0 timed out. Then" },
		{ MES TIMEOUT, "The MES firmware" },
		{ WARNING TIMEOUT, "A job" },
		{ "[5.0] " MES "[900.0] " TIMEOUT "[9000.0] " WARNING, "A job" },
		{ "[5.0] " MES "[0.0] Linux version 7.3.0 (a@b)\n[6.0] " TIMEOUT, "A job" },
		{ "[7.0] " TIMEOUT "[5.0] " MES, "The MES firmware" },
		{ CARD "GPU reset begin!. Source:  2\n", "A hardware error (RAS) started a reset." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char start[128];

		CHECK_TEXT(text_copy(start, strlen(cases[i][1]) + 1, summary_of(cases[i][0])), cases[i][1]);
	}
}

#define OTHER "amdgpu 0000:c5:00.0: "
#define FAULT(card, pid) \
	card "[gfxhub] page fault (src_id:0 ring:24 vmid:3 pasid:9)\n" card " Process web pid " #pid \
	     " thread web pid " #pid "\n"
#define TIMED_OUT "A job on ring gfx_0.0.0 timed out."
#define GAME " Process: a game (pid 70)."
#define NO_RESET " The log has no reset after it."

TEST(a_hang_is_not_blamed_on_an_earlier_process_card_or_boot)
{
	static const char *const earlier[] = {
		"[100.0] " FAULT(CARD, 20),
		"[100.0] " FAULT(OTHER, 70),
		"[99.0] " MES "[100.0] " WEDGED "[150.0] " WARNING,
		"[200.0] " FAULT(CARD, 70),
	};
	char text[1024];

	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++)
		CHECK_TEXT(summary_of(text_format(text, sizeof(text), "%s[160.0] " TIMEOUT "[160.1] " PROCESS,
						  earlier[i])),
			   TIMED_OUT GAME NO_RESET);
}

TEST(what_follows_at_once_in_another_process_or_card_is_told_apart)
{
	CHECK_TEXT(summary_of("[100.0] " FAULT(CARD, 20) "[110.0] " TIMEOUT PROCESS),
		   "The GPU had a page fault. Then a job on ring gfx_0.0.0 timed out in another process (pid 70)."
		   " Process: web (pid 20)." NO_RESET);
	CHECK_TEXT(summary_of("[1.0] " TIMEOUT "[2.0] " WEDGED "[3.0] " OTHER
			      "ring sdma0 timeout, signaled seq=1, emitted seq=2\n"
			      "[4.0] " OTHER "GPU Recovery Failed: -62\n"),
		   TIMED_OUT " Then a job on ring sdma0 timed out on 0000:c5:00.0. The reset succeeded."
			     " The reset of 0000:c5:00.0 failed.");
}

TEST(a_card_that_the_reset_finds_lost_is_the_cause_unless_the_chip_was_reset)
{
#define BEGIN CARD "GPU reset begin!. Source:  1\n"
#define LOST CARD "device lost from bus!\n" CARD "GPU reset end with ret = -19\n"
	CHECK_TEXT(summary_of(TIMEOUT BEGIN LOST),
		   "The card was lost from the PCIe bus. Also, a job on ring gfx_0.0.0 timed out. The reset failed.");
	CHECK_TEXT(summary_of(TIMEOUT BEGIN CARD "MODE1 reset\n" LOST),
		   TIMED_OUT " Then the card was lost from the PCIe bus. The reset failed.");
}

TEST(a_warning_of_a_healthy_boot_is_not_told_as_a_failure)
{
	CHECK_TEXT(summary_of(CARD "psp gfx command LOAD_TA(0x1) failed and response status is (0x7)\n"),
		   "No fault, timeout or reset, only a warning: a command to the PSP failed.");
}

TEST(a_long_log_keeps_its_latest_hang)
{
	struct kernel_log log;
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	for (int i = 0; i < 1600; i++)
		fprintf(stream, "[%d.0] " TIMEOUT "[%d.1] " WEDGED, 200 * i, 200 * i);
	fclose(stream);
	kernel_log_parse(text, &log);
	CHECK_INT(log.count, KERNEL_EVENTS_MAX);
	CHECK_INT(log.dropped, 3200 - KERNEL_EVENTS_MAX);
	CHECK_INT(incident_main(&log).cause->line, 3199);
	kernel_log_clear(&log);
	free(text);
}

static struct page_fault fault_of(const char *text)
{
	struct kernel_log log;

	kernel_log_parse(text, &log);
	CHECK_INT(log.count, 1);
	CHECK_INT(log.damaged_line, 0);

	struct page_fault fault = log.event->fault;

	kernel_log_clear(&log);
	return fault;
}

TEST(a_status_of_all_ones_gives_no_access_client_or_cause)
{
	struct page_fault fault = fault_of(CARD "[gfxhub] page fault (src_id:0 ring:24 vmid:2 pasid:9)\n" CARD
						"GCVM_L2_PROTECTION_FAULT_STATUS:0xFFFFFFFF\n" CARD
						"\t Faulty UTCL2 client ID: CB (0x1ff)\n" CARD
						"\t PERMISSION_FAULTS: 0xf\n" CARD "\t RW: 0x1\n");

	CHECK_INT(fault.vmid, 2);
	CHECK_INT(fault.access, FAULT_ACCESS_UNKNOWN);
	CHECK_INT(fault.permissions, NOT_GIVEN);
	CHECK_TEXT(fault.client, "");
}

TEST(a_fault_of_gfx12_1_is_not_read_with_the_older_layout)
{
	/* gc_12_1_0_sh_mask.h: PERMISSION_FAULTS from bit 5, CID from bit 11, RW in bit 20. */
	struct page_fault fault = fault_of(CARD "[gfxhub1] no-retry page fault (src_id:0 ring:0 vmid:3 pasid:9)\n" CARD
						"GCVM_L2_PROTECTION_FAULT_STATUS_LO32:0x00D04080\n" CARD
						"\t PERMISSION_FAULTS: 0x4\n" CARD "\t RW: 0x1\n");

	CHECK_INT(fault.access, FAULT_WRITE);
	CHECK_INT(fault.permissions, PERMISSION_WRITE);
}

TEST(radvs_status_before_gfx10_has_one_name_for_two_layouts)
{
	/* A write in VMID 3, by gc_9_0_sh_mask.h and by gmc_8_1_sh_mask.h. It is the report's last line. */
	static const unsigned statuses[] = { 0x341051, 0x700c010 };
	char text[256];

	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++) {
		struct page_fault fault = fault_of(text_format(
			text, sizeof(text),
			"radv: GPUVM fault detected at address 0x00001000.\nVM_CONTEXT1_PROTECTION_FAULT_STATUS: 0x%x\n",
			statuses[i]));

		CHECK_INT(fault.vmid, 3);
		CHECK_INT(fault.access, FAULT_WRITE);
	}
}

TEST(radvs_and_rocms_fault_reports_are_read)
{
	struct page_fault fault =
		fault_of("radv: GPUVM fault detected at address 0x8000abc000.\n"
			 "GCVM_L2_PROTECTION_FAULT_STATUS: 0x641051\n\t CLIENT_ID: (TCP) 0x8\n\t RW: 1\n");

	CHECK_INT(fault.address, 0x8000abc000);
	CHECK_INT(fault.vmid, 6);
	CHECK_INT(fault.access, FAULT_WRITE);
	CHECK_TEXT(fault.client, "TCP");
	fault = fault_of(
		"Memory access fault by GPU node-1 (Agent handle: 0x5500) on address 0x7f0000001000. Reason: Page not present or supervisor privilege.\n");
	CHECK_INT(fault.address, 0x7f0000001000);
	CHECK_INT(fault.permissions, PERMISSION_VALID);
}
