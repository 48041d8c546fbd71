#include "decode/code/llvm.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

#define LLVM_OLDEST 19
#define LLVM_NEWEST_TRIED 40
#define REPLY_TIMEOUT_MS 10000
#define RESTARTS_MAX 200 /* Each takes milliseconds, and memory may be full of words that crash it. */

/* In memory shared with the worker, so that what it finished outlives a crash. */
struct batch {
	uint32_t word[DISASSEMBLER_BATCH_WORDS];
	size_t count, starts;
	volatile size_t done;
	struct llvm_instruction instruction[DISASSEMBLER_BATCH_WORDS];
};

struct llvm_worker {
	char isa[16], features[32];
	struct batch *batch;
	pid_t pid; /* 0 while none runs. */
	int socket; /* A byte each way for each batch. */
	unsigned restarts;
};

/* From llvm-c/Disassembler.h, whose headers are not needed to build. */
static struct {
	unsigned version; /* 0 if none was found. */
	void *(*create)(const char *triple, const char *cpu, const char *features, void *info, int tag, void *operands,
			void *symbols);
	size_t (*decode)(void *context, uint8_t *bytes, uint64_t size, uint64_t pc, char *text, size_t text_size);
} llvm;

static bool load(const char *name)
{
	static const char *const initialisers[] = { "LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
						    "LLVMInitializeAMDGPUDisassembler" };
	void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	void (*get_version)(unsigned *, unsigned *, unsigned *) = library ? dlsym(library, "LLVMGetVersion") : NULL;
	unsigned major = 0, minor, patch;

	if (get_version)
		get_version(&major, &minor, &patch);
	if (major < LLVM_OLDEST)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(initialisers); i++) {
		void (*initialise)(void) = dlsym(library, initialisers[i]);

		if (!initialise)
			return false;
		initialise();
	}
	llvm.create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm.decode = dlsym(library, "LLVMDisasmInstruction");
	llvm.version = llvm.create && llvm.decode ? major : 0;
	return llvm.version;
}

const char *llvm_chosen_library(void)
{
	const char *name = secure_getenv("WAVETOP_LLVM");

	return name && *name ? name : NULL;
}

static void load_newest(void)
{
	char name[32];

	if (llvm_chosen_library()) {
		load(llvm_chosen_library());
		return;
	}
	for (int version = LLVM_NEWEST_TRIED; version >= LLVM_OLDEST; version--)
		if (load(text_format(name, sizeof(name), "libLLVM.so.%d.1", version)) ||
		    load(text_format(name, sizeof(name), "libLLVM-%d.so", version)))
			return;
	load("libLLVM.so");
}

unsigned llvm_version(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_newest);
	return llvm.version;
}

static void quit(void)
{
	_exit(1);
}

static void quit_on_signal(int number)
{
	(void)number;
	_exit(1);
}

/* The worker must not hold the owner's files, run its handlers, flush its streams, or leave a core dump. Nor may it
 * outlive the owner: if it hangs, it never sees the socket close, and it has blocked the signals that would end it. */
static void detach(int socket)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
	sigset_t unblocked;

	prctl(PR_SET_NAME, "llvm-worker");
	prctl(PR_SET_DUMPABLE, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (socket)
		close_range(0, (unsigned)socket - 1, 0);
	close_range((unsigned)socket + 1, ~0u, 0);
	atexit(quit);
	sigemptyset(&unblocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		signal(faults[i], quit_on_signal);
		sigaddset(&unblocked, faults[i]);
	}
	sigprocmask(SIG_UNBLOCK, &unblocked, NULL);
}

static _Noreturn void serve(const struct llvm_worker *worker, int socket)
{
	struct batch *batch = worker->batch;
	char byte = 0;

	detach(socket);

	void *context = llvm.create("amdgcn-amd-amdhsa", worker->isa, worker->features, NULL, 0, NULL, NULL);

	while (context && send(socket, &byte, 1, MSG_NOSIGNAL) == 1 && recv(socket, &byte, 1, 0) == 1) {
		for (size_t i = batch->done; i < batch->starts; batch->done = ++i) {
			struct llvm_instruction *out = &batch->instruction[i];
			size_t bytes = 4 * MIN(batch->count - i, INSTRUCTION_WORDS_MAX);
			size_t used = llvm.decode(context, (uint8_t *)(batch->word + i), bytes, 0, out->text,
						  sizeof(out->text));

			out->length = used <= bytes ? used / 4 : 0;
		}
	}
	_exit(0);
}

static void stop(struct llvm_worker *worker)
{
	if (!worker->pid)
		return;
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	TEMP_FAILURE_RETRY(waitpid(worker->pid, NULL, 0));
	worker->pid = 0;
}

/* Reaps the worker if it has died or hangs. */
static bool await_reply(struct llvm_worker *worker)
{
	struct pollfd watched = { .fd = worker->socket, .events = POLLIN };
	char byte;

	if (TEMP_FAILURE_RETRY(poll(&watched, 1, REPLY_TIMEOUT_MS)) <= 0) {
		kill(worker->pid, SIGKILL);
		worker->restarts += RESTARTS_MAX / 2;
	} else if (recv(worker->socket, &byte, 1, 0) == 1) {
		return true;
	}
	stop(worker);
	return false;
}

static int start(struct llvm_worker *worker)
{
	sigset_t all, before;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	pid_t pid = fork();
	int cause = errno;

	if (!pid) {
		close(ends[0]);
		serve(worker, ends[1]);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return -cause;
	}
	worker->pid = pid;
	worker->socket = ends[0];
	return await_reply(worker) ? 0 : -ENOTSUP;
}

int llvm_worker_new(const char *isa, const char *features, struct llvm_worker **out)
{
	struct llvm_worker worker = { .batch = mmap(NULL, sizeof(struct batch), PROT_READ | PROT_WRITE,
						    MAP_SHARED | MAP_ANONYMOUS, -1, 0) };

	if (worker.batch == MAP_FAILED)
		return -errno;
	text_copy(worker.isa, sizeof(worker.isa), isa);
	text_copy(worker.features, sizeof(worker.features), features);

	int ret = start(&worker);

	if (ret)
		munmap(worker.batch, sizeof(struct batch));
	else
		*out = memory_copy(&worker, sizeof(worker));
	return ret;
}

void llvm_worker_free(struct llvm_worker *worker)
{
	stop(worker);
	munmap(worker->batch, sizeof(struct batch));
	free(worker);
}

void llvm_worker_decode(struct llvm_worker *worker, const uint32_t *words, size_t count, size_t starts,
			struct llvm_instruction *out)
{
	struct batch *batch = worker->batch;

	memcpy(batch->word, words, count * sizeof(*words));
	memset(batch->instruction, 0, starts * sizeof(*out));
	batch->count = count;
	batch->starts = starts;
	for (batch->done = 0; batch->done < starts;) {
		if (!worker->pid && (worker->restarts++ >= RESTARTS_MAX || start(worker)))
			break;

		bool was_alive = send(worker->socket, "", 1, MSG_NOSIGNAL) == 1;

		if (await_reply(worker))
			break;
		/* After a crash, a new worker goes on past the word that caused it. */
		batch->done += was_alive;
	}
	memcpy(out, batch->instruction, starts * sizeof(*out));
}
