/* The kernel's own reports. The fixture's lines follow the format strings of gmc_v11_0.c and amdgpu_job.c. */
#include "base/random.h"
#include "decode/hang/coredump.h"
#include "decode/hang/kernel_log.h"
#include "decode/hang/record.h"
#include "test.h"

#define LOG_FIXTURE "tests/fixtures/kernel-log.txt"
#define DUMP_FIXTURE "tests/fixtures/hang1/devcoredump.txt"

static void check_story(const char *text)
{
	struct kernel_log log;

	kernel_log_parse(text, &log);
	CHECK_INT(log.count, 3);
	CHECK_INT(log.event[0].fault.address, 0x800104a00000);
	CHECK_INT(log.event[0].fault.vmid, 5);
	CHECK_INT(log.event[0].fault.access, FAULT_WRITE);
	CHECK_TEXT(log.event[0].fault.client, "TCP");
	CHECK_TEXT(log.event[0].culprit.name, "My Game");
	CHECK_TEXT(log.event[1].ring, "gfx_0.0.0");
	CHECK_INT(log.event[1].signaled, 900);
	CHECK_INT(log.event[1].culprit.pid, 7001);
	CHECK_INT(log.event[2].result, RESET_SUCCEEDED);
	CHECK(log.event[2].vram_lost);
	kernel_log_clear(&log);
}

TEST(a_kernel_log_reads_the_same_quoted_coloured_or_newest_first)
{
	static const char *const prefixes[] = { "", "> ", "\033[31m", "Mar 03 01:02:03 box kernel: " };
	char *rest = memory_strdup(test_read(LOG_FIXTURE, NULL)), *lines[16], *text;
	size_t count = 0, size;

	while (*rest)
		lines[count++] = strsep(&rest, "\n");
	for (size_t variant = 0; variant < 2 * ARRAY_SIZE(prefixes); variant++) {
		FILE *stream = open_memstream(&text, &size);

		for (size_t i = 0; i < count; i++)
			fprintf(stream, "%s%s\n", prefixes[variant / 2], lines[variant & 1 ? count - 1 - i : i]);
		fclose(stream);
		check_story(text);
		free(text);
	}
	free(lines[0]);
}

TEST(a_kernel_log_cut_anywhere_gives_a_true_address_or_none)
{
	size_t size;
	char *text = memory_strdup(test_read(LOG_FIXTURE, &size));

	for (; size--; text[size] = '\0') {
		struct kernel_log log;

		kernel_log_parse(text, &log);
		if (log.count && log.event->fault.has_address)
			CHECK_INT(log.event->fault.address, 0x800104a00000);
		if (log.count > 1 && log.event[1].signaled != NOT_GIVEN)
			CHECK_INT(log.event[1].signaled, 900);
		kernel_log_clear(&log);
	}
	free(text);
}

TEST(before_gfx9_a_fault_gives_a_page_number_and_its_vmid_in_the_status)
{
	uint64_t seed = 8;

	for (int i = 0; i < 200; i++) {
		uint32_t page = random_below(&seed, 1 << 28), vmid = random_below(&seed, 16), write = i & 1;
		/* VM_CONTEXT1_PROTECTION_FAULT_STATUS in gmc_8_1_sh_mask.h */
		char *text = memory_printf("amdgpu 0000:01:00.0: GPU fault detected: 146 0x0000480c\n"
					   "amdgpu 0000:01:00.0:   VM_CONTEXT1_PROTECTION_FAULT_ADDR   0x%08X\n"
					   "amdgpu 0000:01:00.0:   VM_CONTEXT1_PROTECTION_FAULT_STATUS 0x%08X\n",
					   page, vmid << 25 | write << 24 | 0xc);
		struct kernel_log log;

		kernel_log_parse(text, &log);
		CHECK_INT(log.count, 1);
		CHECK_INT(log.event->fault.address, page * 4096ULL);
		CHECK_INT(log.event->fault.vmid, vmid);
		CHECK_INT(log.event->fault.access, write ? FAULT_WRITE : FAULT_READ);
		kernel_log_clear(&log);
		free(text);
	}
}

TEST(a_devcoredump_cut_anywhere_gives_no_false_register_and_no_fault)
{
	size_t size, with_register = 0;
	char *text = memory_strdup(test_read(DUMP_FIXTURE, &size));

	for (; size--; text[size] = '\0') {
		struct coredump dump;

		coredump_parse(text, NULL, &dump);
		CHECK(!dump.has_fault);
		CHECK(*dump.cut_in || !strstr(text, "SOC Information"));
		if (dump.registers.count) {
			CHECK_INT(status_get(&dump.registers, "GRBM_STATUS"), 0xb8403028);
			CHECK_TEXT(dump.ring.fences.name, "gfx_0.0.0");
			with_register++;
		}
		coredump_clear(&dump);
	}
	CHECK(with_register);
	free(text);
}

TEST(a_reset_has_succeeded_only_once_the_driver_is_back)
{
	/* amdgpu_device.c and radeon_device.c */
#define AMDGPU "amdgpu 0000:03:00.0: amdgpu: "
#define RADEON "radeon 0000:01:00.0: "
#define RESUMING "GPU reset succeeded, trying to resume\n"
	static const struct {
		const char *text;
		enum reset_result result;
	} cases[] = {
		{ AMDGPU "GPU reset begin!\n" AMDGPU RESUMING, RESET_RESUMING },
		{ AMDGPU RESUMING AMDGPU "GPU reset(1) succeeded!\n", RESET_SUCCEEDED },
		{ AMDGPU RESUMING AMDGPU "GPU reset(1) failed\n", RESET_FAILED },
		{ RADEON RESUMING, RESET_SUCCEEDED },
		{ RADEON RESUMING RADEON "GPU reset failed\n", RESET_FAILED },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct kernel_log log;

		kernel_log_parse(cases[i].text, &log);
		CHECK_INT(log.count, 1);
		CHECK_INT(log.event->result, cases[i].result);
		kernel_log_clear(&log);
	}
}

TEST(an_mi300s_dump_gives_no_queue_register_as_the_chips_and_no_false_hub)
{
	/* amdgpu_devcoredump_read() and gfx_v9_4_3_ip_print() */
	static const char text[] = "**** AMDGPU Device Coredump ****\nSOC Information\nHWIP: GC[1][0]: v9.4.3.0.0\n"
				   "[mmhub] Page fault observed\nProtection fault status register: 0x301031\n"
				   "IP: gfx_v9_4_3\nNumber of Instances:8\n\nInstance id:0\n"
				   "regGRBM_STATUS \t 0xa0403028\n\nnum_xcc: 8 num_mec: 1 num_pipe: 4 num_queue: 8\n"
				   "\nxcc:0 mec:0, pipe:0, queue:0\nregCP_HQD_VMID \t 0x00000003\n";
	struct coredump dump;

	coredump_parse(text, NULL, &dump);
	CHECK_INT(status_get(&dump.registers, "GRBM_STATUS"), 0xa0403028);
	CHECK_INT(dump.registers.count, 1);
	CHECK(dump.has_fault);
	CHECK_TEXT(dump.fault.hub, "");
	coredump_clear(&dump);
}

TEST(a_dump_names_the_process_apart_from_its_thread)
{
	/* The first is Linux 6.12's, and the others are 7.3's (amdgpu_dev_coredump.c). */
	static const struct {
		const char *text, *name, *thread;
		int64_t pid, tid;
	} cases[] = {
		{ "process_name: a TGID: 1 PID: 71\n", "a TGID: 1", "", 71, NOT_GIVEN },
		{ "process_name: game TGID: 70 thread: game:cs0 PID: 71\n", "game", "game:cs0", 70, 71 },
		{ "process_name: a TGID: 1 TGID: 70 thread: b PID: 2 PID: 71\n", "a TGID: 1", "b PID: 2", 70, 71 },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		struct coredump dump;

		coredump_parse(cases[i].text, NULL, &dump);
		CHECK_TEXT(dump.culprit.name, cases[i].name);
		CHECK_TEXT(dump.culprit.thread, cases[i].thread);
		CHECK_INT(dump.culprit.pid, cases[i].pid);
		CHECK_INT(dump.culprit.tid, cases[i].tid);
		coredump_clear(&dump);
	}
}

/* JSON has one kind of number (RFC 8259, section 6), and some tools write every one with a fraction. */
TEST(a_hang_record_is_read_alike_when_a_tool_has_made_4_0_of_4)
{
#define RECORD "{\"kind\":\"hang\",\"sign\":\"fences\",\"outcome\":\"reset\","
	static const char same[] = RECORD "\"format\":1.0,\"pid\":7001.0,\"jobs\":[{\"fence\":901.0,\"vmid\":4.0}]}";
	static const char newer[] = RECORD "\"format\":99.0}";
	static struct hang_record record;

	CHECK_INT(hang_record_from_json(same, strlen(same), &record, NULL), 0);
	CHECK_INT(record.suspect.pid, 7001);
	CHECK(record.job->fence == 901 && record.job->vmid == 4 && record.job->pending == NOT_GIVEN);
	CHECK_INT(hang_record_from_json(newer, strlen(newer), &record, NULL), -ENOTSUP);
}
