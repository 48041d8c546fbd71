/* A client of amdgpu whose jobs last exactly as long as it says: its shader spins until the client sets a flag. */
#include <amdgpu_drm.h>
#include <err.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <xf86drm.h>

#define USAGE "usage: client pulse COUNT BUSY-MS PERIOD-MS | client during COMMAND... | client hang"
#define AMDGPU(request, argument) \
	do { \
		if (drmIoctl(fd, DRM_IOCTL_AMDGPU_##request, argument)) \
			err(1, #request); \
	} while (0)
#define PACKET3(opcode, words) (3u << 30 | ((words)-1) << 16 | (opcode) << 8)

/* The tests know these. */
#define SHADER_ADDRESS 0x7a5500000000
#define CONTROL_ADDRESS 0x123400000
enum { VRAM_BYTES = 24 << 20, WAVES = 12 };

enum { DISPATCH_DIRECT = 0x15, SET_SH_REG = 0x76, GRBM_STATUS = 0x2004 };

static const uint32_t shader[] = {
	0xf40140c0, 0xfa000000, /* s_load_dword s3, s[0:1], 0x0 glc dlc */
	0xbf8cc07f, /* s_waitcnt lgkmcnt(0) */
	0xbf068003, /* s_cmp_eq_u32 s3, 0 */
	0xbf85fffb, /* s_cbranch_scc1 to the start */
	0xbf810000, /* s_endpgm */
};

/* clang-format off */
static const uint32_t packets[] = {
	PACKET3(SET_SH_REG, 3), 0x20c, (uint32_t)(SHADER_ADDRESS >> 8), SHADER_ADDRESS >> 40, /* COMPUTE_PGM_LO */
	PACKET3(SET_SH_REG, 3), 0x240, (uint32_t)CONTROL_ADDRESS, CONTROL_ADDRESS >> 32, /* COMPUTE_USER_DATA_0 */
	PACKET3(SET_SH_REG, 4), 0x207, 32, 1, 1, /* COMPUTE_NUM_THREAD_X */
	PACKET3(DISPATCH_DIRECT, 4), WAVES, 1, 1, 1 << 15 | 1, /* CS_W32_EN, COMPUTE_SHADER_EN */
};
/* clang-format on */

static volatile struct control {
	uint32_t stop, unused[63], packets[sizeof packets / 4];
} * control;
static int fd;
static uint32_t context;

static void *map_buffer(uint32_t domain, uint64_t address, size_t size)
{
	union drm_amdgpu_gem_create create = {
		.in = { .bo_size = size,
			.domains = domain,
			.domain_flags = AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_VM_ALWAYS_VALID },
	};

	AMDGPU(GEM_CREATE, &create);
	union drm_amdgpu_gem_mmap cpu = { .in.handle = create.out.handle };
	struct drm_amdgpu_gem_va gpu = {
		.handle = create.out.handle,
		.operation = AMDGPU_VA_OP_MAP,
		.flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE,
		.va_address = address,
		.map_size = size,
	};

	AMDGPU(GEM_VA, &gpu);
	AMDGPU(GEM_MMAP, &cpu);
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)cpu.out.addr_ptr);

	if (data == MAP_FAILED)
		err(1, "mmap");
	return data;
}

static void open_card(void)
{
	union drm_amdgpu_ctx request = { .in.op = AMDGPU_CTX_OP_ALLOC_CTX };

	fd = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
	if (fd < 0)
		err(1, "/dev/dri/renderD128");
	AMDGPU(CTX, &request);
	context = request.out.alloc.ctx_id;
	memcpy(map_buffer(AMDGPU_GEM_DOMAIN_VRAM, SHADER_ADDRESS, VRAM_BYTES), shader, sizeof shader);
	control = map_buffer(AMDGPU_GEM_DOMAIN_GTT, CONTROL_ADDRESS, 4096);
	memcpy((void *)control->packets, packets, sizeof packets);
}

static uint64_t start_job(void)
{
	struct drm_amdgpu_cs_chunk_ib buffer = {
		.va_start = CONTROL_ADDRESS + offsetof(struct control, packets),
		.ib_bytes = sizeof packets,
		.ip_type = AMDGPU_HW_IP_GFX,
	};
	struct drm_amdgpu_cs_chunk chunk = { AMDGPU_CHUNK_ID_IB, sizeof buffer / 4, (uintptr_t)&buffer };
	uint64_t chunks[] = { (uintptr_t)&chunk };
	union drm_amdgpu_cs request = { .in = { .ctx_id = context, .num_chunks = 1, .chunks = (uintptr_t)chunks } };

	control->stop = 0;
	AMDGPU(CS, &request);
	return request.out.handle;
}

/* Returns 0, or -1 with the job's error in errno. */
static int wait_for_job(uint64_t job)
{
	union drm_amdgpu_wait_cs request = {
		.in = { .handle = job, .timeout = UINT64_MAX, .ip_type = AMDGPU_HW_IP_GFX, .ctx_id = context },
	};

	return drmIoctl(fd, DRM_IOCTL_AMDGPU_WAIT_CS, &request);
}

static void end_job(uint64_t job)
{
	uint32_t status;
	struct drm_amdgpu_info request = {
		.return_pointer = (uintptr_t)&status,
		.return_size = sizeof status,
		.query = AMDGPU_INFO_READ_MMR_REG,
		.read_mmr_reg = { .dword_offset = GRBM_STATUS, .count = 1, .instance = UINT32_MAX },
	};

	control->stop = 1;
	AMDGPU(INFO, &request); /* The emulated card looks at the flag only when it is asked for its status. */
	if (wait_for_job(job))
		err(1, "the job failed");
}

static void sleep_until(struct timespec start, long later_ms)
{
	long ns = start.tv_nsec + later_ms * 1000000;

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
			&(struct timespec){ start.tv_sec + ns / 1000000000, ns % 1000000000 }, NULL);
}

static int pulse(long count, long busy_ms, long period_ms)
{
	struct timespec start;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < count; i++) {
		uint64_t job = start_job();

		sleep_until(start, i * period_ms + busy_ms);
		end_job(job);
		sleep_until(start, (i + 1) * period_ms);
	}
	return 0;
}

static int run_during_job(char **command)
{
	uint64_t job = start_job();
	int status;

	if (fork() == 0) {
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	if (wait(&status) < 0)
		err(1, "fork");
	end_job(job);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* The flag is never set, so only the driver can end the job. */
static int hang(void)
{
	if (wait_for_job(start_job()))
		warn("the job was ended");
	printf("%d\n", getpid());
	return 0;
}

int main(int argc, char **argv)
{
	open_card();
	if (argc == 5 && !strcmp(argv[1], "pulse"))
		return pulse(atol(argv[2]), atol(argv[3]), atol(argv[4]));
	if (argc > 2 && !strcmp(argv[1], "during"))
		return run_during_job(argv + 2);
	if (argc == 2 && !strcmp(argv[1], "hang"))
		return hang();
	errx(2, USAGE);
}
