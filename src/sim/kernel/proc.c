/* /proc, and the DRM clients in its fdinfo files (amdgpu_fdinfo.c). */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "sim/kernel/clients.h"

#define COMM_MAX 16
#define OTHER_USER 1001
#define SESSION_CGROUP "/user.slice/user-1000.slice/session-2.scope"

/* drm_fdinfo_print_size() takes the largest unit that leaves a whole number. */
static void print_size(FILE *out, const char *kind, const char *region, long long kib)
{
	fprintf(out, "drm-%s-%s:\t%lld%s\n", kind, region, kib % 1024 ? kib : kib / 1024,
		kib % 1024 ? " KiB"
		: kib	   ? " MiB"
			   : "");
}

static void print_regions(FILE *out, const struct sim_client *client, double vram_kib, double gtt_kib)
{
	static const char *const regions[] = { "cpu", "gtt", "vram", "gds", "gws", "oa", "doorbell", "mmioremap" };
	bool has_doorbell = client->workload && client->card->holds & SIM_HOLD_USER_QUEUE;
	const double kib[ARRAY_SIZE(regions)] = { [1] = gtt_kib, [2] = vram_kib, [6] = has_doorbell ? 4 : 0 };

	for (size_t i = 0; i < ARRAY_SIZE(regions); i++) {
		print_size(out, "total", regions[i], llround(kib[i]));
		print_size(out, "shared", regions[i], 0);
		print_size(out, "resident", regions[i], llround(kib[i]));
		print_size(out, "purgeable", regions[i], 0);
	}
}

/* From VCN 4 there is one video ring, of the encoder's type (vcn_v4_0.c). */
static const char *engine_name(const struct sim_chip *chip, int engine)
{
	static const char *const names[ENGINE_COUNT] = { "gfx", "compute", "dma", "dec" };
	bool has_vcn_4 =
		chip->gc_version >= IP_VERSION(11, 0, 0) || (chip->gfx == 9 && chip->gc_version >= IP_VERSION(9, 4, 3));

	return engine == ENGINE_VIDEO && has_vcn_4 ? "enc" : names[engine];
}

static void show_fdinfo(const struct sim_node *node, FILE *out)
{
	const struct sim_client *client = node->subject;

	fputs("pos:\t0\nflags:\t02100002\nmnt_id:\t26\nino:\t1043\n", out);
	if (!client || sim_chip_has(client->card->chip, CHIP_RADEON) || client->card->sim->conditions & SIM_OLD_KERNEL)
		return;

	struct sim_card *card = sim_card_now(client->card->sim, client->card->index);
	struct sim_usage usage = sim_client_usage(client);
	double vram_kib = MAX(usage.vram_mib, 0) * 1024, gtt_kib = MAX(usage.gtt_mib, 0) * 1024;
	double evicted_kib = client->workload && card->run.load->traits & LOAD_EVICTING ? gtt_kib * 3 / 4 : 0;

	fprintf(out, "drm-driver:\tamdgpu\ndrm-client-id:\t%d\ndrm-pdev:\t%s\npasid:\t%u\n", client->id, card->slot,
		client->pasid);
	if (card->sim->conditions & SIM_LINUX_7_3)
		print_regions(out, client, vram_kib, gtt_kib);
	fprintf(out, "drm-memory-vram:\t%.0f KiB\ndrm-memory-gtt: \t%.0f KiB\ndrm-memory-cpu: \t0 KiB\n", vram_kib,
		gtt_kib);
	if (!(card->sim->conditions & SIM_LINUX_7_3))
		fprintf(out, "amd-memory-visible-vram:\t%.0f KiB\n", vram_kib);
	fprintf(out, "amd-evicted-vram:\t%.0f KiB\namd-requested-vram:\t%.0f KiB\n", evicted_kib,
		vram_kib + evicted_kib);
	for (int engine = 0; engine < ENGINE_COUNT; engine++)
		if (usage.engine_ns[engine] >= 1)
			fprintf(out, "drm-engine-%s:\t%.0f ns\n", engine_name(card->chip, engine),
				usage.engine_ns[engine]);
}

/* A process's directory has the directory of its parent as its subject. */
static void show_children(const struct sim_node *node, FILE *out)
{
	const struct sim_node *process = node->subject;

	for (const struct sim_node *other = process->parent->first_child; other; other = other->next)
		if (other->subject == process && !other->error)
			fprintf(out, "%s ", other->name);
}

static void show_kernel_release(const struct sim_node *node, FILE *out)
{
	unsigned conditions = ((const struct sim *)node->subject)->conditions;

	fprintf(out, "%s-sim\n",
		conditions & SIM_OLD_KERNEL  ? "5.10.0"
		: conditions & SIM_LINUX_7_3 ? "7.3.0"
					     : "6.12.122");
}

static void show_lockdown(const struct sim_node *node, FILE *out)
{
	bool locked = ((const struct sim *)node->subject)->conditions & SIM_LOCKDOWN;

	fputs(locked ? "none [integrity] confidentiality\n" : "[none] integrity confidentiality\n", out);
}

static bool has_user_queue_option(const struct sim_node *node)
{
	return ((const struct sim *)node->subject)->conditions & SIM_LINUX_7_3;
}

static void show_user_queue_option(const struct sim_node *node, FILE *out)
{
	const struct sim *sim = node->subject;
	unsigned holds = 0;

	for (int i = 0; i < sim->card_count; i++)
		holds |= sim->card[i].holds;
	fputs(holds & SIM_HOLD_USER_QUEUE ? "1\n" : "-1\n", out);
}

static const struct sim_file_ops user_queue_ops = { .show = show_user_queue_option, .exists = has_user_queue_option };
static const struct sim_file_ops fdinfo_ops = { .show = show_fdinfo };
static const struct sim_file_ops children_ops = { .show = show_children };
static const struct sim_file_ops release_ops = { .show = show_kernel_release };
static const struct sim_file_ops lockdown_ops = { .show = show_lockdown };

static struct sim_node *process_folder(struct sim *sim, int pid)
{
	return sim_add_folder(sim->tree, "proc/%d", pid);
}

static struct sim_client *client_of(const struct sim *sim, int pid)
{
	struct sim_client *client = sim->clients;

	while (client && client->pid != pid)
		client = client->next;
	return client;
}

static struct sim_client *client_new(struct sim *sim, const struct sim_process *process)
{
	struct sim_client *client = memory_new(1, sizeof(*client));
	struct sim_card *card = sim_card_now(sim, process->card);

	*client = (struct sim_client){ .next = sim->clients,
				       .card = card,
				       .id = sim->clients ? sim->clients->id + 1 : 11,
				       .pid = process->pid,
				       .rocm = process->rocm,
				       .work_share = process->work_share,
				       .vram_mib = process->vram_mib,
				       .gtt_mib = process->gtt_mib,
				       .at_start = sim_card_work(card) };
	client->pasid = 32768 + (unsigned)client->id;
	if (client->rocm && sim_chip_has(card->chip, CHIP_APU)) {
		client->gtt_mib += client->vram_mib;
		client->vram_mib = 0;
	}
	if (client->rocm)
		sim_kfd_add_process(client);
	return sim->clients = client;
}

static void add_names(struct sim_node *folder, const char *name, const char *command, const char *cgroup)
{
	const struct sim_node *parent = folder->subject;
	const char *parent_pid = parent ? parent->name : "0";
	struct sim_node *words = sim_add_data(folder, "cmdline", command, strlen(command) + 1);
	char comm[COMM_MAX];

	for (char *space = words->data; (space = strchr(space, ' '));)
		*space++ = '\0';
	sim_add_text(folder, "comm", "%s\n", text_copy(comm, sizeof(comm), name));
	sim_add_text(folder, "cgroup", "0::%s\n", cgroup ?: SESSION_CGROUP);
	sim_add_text(folder, "status", "Name:\t%s\nState:\tS (sleeping)\nPid:\t%s\nPPid:\t%s\nUid:\t%u\t%u\t%u\t%u\n",
		     comm, folder->name, parent_pid, folder->stat.uid, folder->stat.uid, folder->stat.uid,
		     folder->stat.uid);
}

static void add_descriptors(struct sim_node *folder, const struct sim_process *process, const struct sim_client *client)
{
	struct sim_node *links = sim_add_folder(folder, "fd"), *infos = sim_add_folder(folder, "fdinfo");
	int count = process->plain_files + (client ? MAX(process->gpu_files, 1) : 0) + process->rocm;
	char name[16];

	links->stat.mode = infos->stat.mode = S_IFDIR | 0500;
	links->stat.size = count; /* Since Linux 6.2. */
	for (int fd = 0; fd < count; fd++) {
		bool kfd = process->rocm && fd == count - 1, plain = kfd || !client || fd < process->plain_files;

		text_format(name, sizeof(name), "%d", fd);
		if (plain)
			sim_add_link(links, name, "/dev/%s", kfd ? "kfd" : "null");
		else
			sim_add_link(links, name, "/dev/dri/renderD%d", sim_render_minor(client->card));
		sim_add_file(infos, name, &fdinfo_ops, plain ? NULL : client);
	}
}

static void add_process(struct sim *sim, const struct sim_process *process)
{
	struct sim_node *folder = process_folder(sim, process->pid);
	const struct sim_client *client = NULL;

	if (process->shares_with)
		client = client_of(sim, process->shares_with);
	else if (process->gpu_files)
		client = client_new(sim, process);
	folder->error = 0;
	folder->absent_in = process->outside ? SIM_CONTAINER : 0;
	folder->stat.uid = process->pid == 1 ? 0 : process->foreign ? OTHER_USER : SIM_USER;
	folder->subject = process->pid == 1 ? NULL : process_folder(sim, process->parent ?: 1);
	add_names(folder, process->name, process->command ?: process->name, process->cgroup);
	sim_cpu_add_process(sim, process);
	add_descriptors(folder, process, client);
	sim_add_file(sim_add_folder(folder, "task/%d", process->pid), "children", &children_ops, folder);
}

void sim_add_process(struct sim *sim, const struct sim_process *process)
{
	SIM_LOCK;

	add_process(sim, process);
}

static void end_files(struct sim_node *node)
{
	for (struct sim_node *child = node->first_child; child; child = child->next)
		end_files(child);
	node->error = -ENOENT;
}

void sim_end_process(struct sim *sim, int pid)
{
	SIM_LOCK;
	struct sim_client *client = client_of(sim, pid);
	struct sim_node *folder = process_folder(sim, pid);

	sim_cpu_end_process(sim, pid);
	end_files(folder);
	folder->retired = true;
	if (client && !client->ended) {
		client->at_end = sim_card_work(sim_card_now(sim, client->card->index));
		client->ended = true;
	}
}

void sim_proc_add_workload(struct sim_card *card)
{
	add_process(card->sim, &(struct sim_process){
				       .pid = sim_workload_pid(card),
				       .parent = card->sim->own_pid,
				       .name = text_copy(card->workload_name, sizeof(card->workload_name), "workload"),
				       .plain_files = 3,
				       .gpu_files = 1,
				       .card = card->index,
				       .work_share = 1 });
	card->sim->clients->workload = true;
	card->sim->clients->pasid = sim_kfd_pasid(card);
	sim_clients_add(card->sim->clients);
	sim_cpu_add_workload(card);
}

void sim_proc_name_workload(struct sim_card *card, const char *command, const char *cgroup)
{
	char program[HOST_PATH_MAX];

	text_format(program, sizeof(program), "%.*s", (int)strcspn(command, " "), command);
	text_copy(card->workload_name, sizeof(card->workload_name), basename(program));
	add_names(process_folder(card->sim, sim_workload_pid(card)), card->workload_name, command, cgroup);
	sim_cpu_rename(card->sim, sim_workload_pid(card), card->workload_name);
}

void sim_proc_link_namespace(struct sim *sim)
{
	/* The first is PROC_PID_INIT_INO. */
	sim_add_link(process_folder(sim, sim->own_pid), "ns/pid", "pid:[%s]",
		     !(sim->conditions & SIM_CONTAINER) ? "4026531836" : "4026532713");
}

void sim_proc_init(struct sim *sim)
{
	add_process(sim, &(struct sim_process){ .pid = 1, .name = "systemd", .plain_files = 3 });
	add_process(sim, &(struct sim_process){ .pid = sim->own_pid, .name = "wavetop", .plain_files = 3 });
	sim_add_link(sim->tree, "proc/self", "%d", sim->own_pid);
	sim_proc_link_namespace(sim);
	sim_cpu_init(sim);
	sim_add_file(sim->tree, "sys/module/amdgpu/parameters/user_queue", &user_queue_ops, sim);
	sim_add_text(sim->tree, "dev/null", "%s", "");
	sim_add_file(sim->tree, "proc/sys/kernel/osrelease", &release_ops, sim);
	sim_add_file(sim->tree, "sys/kernel/security/lockdown", &lockdown_ops, sim);
}

void sim_proc_free(struct sim *sim)
{
	sim_cpu_free(sim);
	for (struct sim_client *client = sim->clients, *next; client; client = next) {
		next = client->next;
		free(client);
	}
}
