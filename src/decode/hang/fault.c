#include "decode/hang/fault.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/text.h"

/* The fields' first bits in VM_CONTEXT1_PROTECTION_FAULT_STATUS, then in either hub's VM_L2_PROTECTION_FAULT_STATUS. */
static const struct {
	int permissions, client, write, vmid;
} shifts[] = {
	[FAULT_GFX6] = { .write = 24, .vmid = 25 },
	[FAULT_GFX9] = { 4, 9, 18, 20 },
	[FAULT_GFX12_1] = { 5, 11, 20, 22 },
};

void fault_set_status(struct page_fault *fault, uint32_t status, enum fault_layout layout)
{
	fault->status = status;
	if (!status || status == UINT32_MAX)
		return;
	fault->access = status >> shifts[layout].write & 1 ? FAULT_WRITE : FAULT_READ;
	if (fault->vmid == NOT_GIVEN)
		fault->vmid = status >> shifts[layout].vmid & 15;
	if (layout != FAULT_GFX6)
		fault->permissions = status >> shifts[layout].permissions & 15;
}

/* gfxhub_client_ids in gmc_v9_0.c, gfxhub_v2_0.c, gfxhub_v12_0.c and gfxhub_v12_1.c */
void fault_name_client(struct page_fault *fault, int gfx_major, enum fault_layout layout)
{
	static const char *const gfx9[] = { "CB",  "DB",  "IA",		"WD",	      "CPF", "CPC", "CPG",
					    "RLC", "TCP", "SQC (inst)", "SQC (data)", "SQG", "PA" };
	static const char *const gfx10[] = { "CB/DB", NULL,    "GE1",	"GE2",	      "CPF",	    "CPC",
					     "CPG",   "RLC",   "TCP",	"SQC (inst)", "SQC (data)", "SQG",
					     NULL,    "SDMA0", "SDMA1", "GCR",	      "SDMA2",	    "SDMA3" };
	static const char *const gfx12[] = { "CB",    "DB",  "GE1",	   "GE2",	 "CPF",	      "CPC", "CPG",
					     "RLC",   "TCP", "SQC (inst)", "SQC (data)", "SQG/PC/SC", NULL,  "SDMA0",
					     "SDMA1", "GCR", NULL,	   NULL,	 "WGS",	      "DSM", "PA" };
	size_t id = (size_t)fault->status >> shifts[layout].client & 0x1ff;
	const char *name = NULL;

	if (fault->status <= 0 || fault->status == UINT32_MAX || !text_after(fault->hub, "gfxhub"))
		return;
	if (gfx_major == 9 && id < ARRAY_SIZE(gfx9))
		name = gfx9[id];
	else if ((gfx_major == 10 || gfx_major == 11) && id < ARRAY_SIZE(gfx10))
		name = gfx10[id];
	else if (gfx_major == 12 && id < ARRAY_SIZE(gfx12))
		name = gfx12[id];
	text_copy(fault->client, sizeof(fault->client), name ?: "");
}

/* Documentation/gpu/amdgpu/debugging.rst and amdgpu-glossary.rst. The first match wins. */
static const char *client_meaning(const char *client)
{
	static const char *const meanings[][2] = {
		{ "TC", "a shader's buffer or texture access" },
		{ "SQC (inst)", "a shader's instruction fetch" },
		{ "SQC (data)", "a shader's scalar load" },
		{ "CB/DB", "a colour or depth target" },
		{ "CB", "a colour target" },
		{ "DB", "a depth target" },
		{ "CP", "the command processor" },
		{ "GE", "the geometry engine" },
		{ "IA", "the index fetcher" },
		{ "SDM", "a copy engine" },
		{ "VCN", "the video engine" },
		{ "UVD", "the video decoder" },
		{ "VCE", "the video encoder" },
		{ "JPEG", "the JPEG engine" },
		{ "DC", "the display engine" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (text_after(client, meanings[i][0]))
			return meanings[i][1];
	return NULL;
}

static const char *cause_of(const struct page_fault *fault)
{
	static const char *const causes[] = { "the page is not mapped", "the page may not be read",
					      "the page may not be written", "the page may not be executed" };

	return fault->permissions > 0 ? causes[__builtin_ctzll((uint64_t)fault->permissions)] : NULL;
}

static const char *const access_names[] = { NULL, "read", "write" };

char *fault_describe(char out[HANG_PHRASE_MAX], const struct page_fault *fault)
{
	text_format(out, HANG_PHRASE_MAX, "%s %s", fault->access ? "a" : "an", access_names[fault->access] ?: "access");
	if (fault->has_address)
		text_append(out, HANG_PHRASE_MAX, " at 0x%" PRIx64 "%s", fault->address,
			    fault->address ? "" : " (a null pointer)");
	else
		text_append(out, HANG_PHRASE_MAX, " at an address that is not given");
	if (*fault->client)
		text_append(out, HANG_PHRASE_MAX, " by %s", fault->client);
	if (client_meaning(fault->client))
		text_append(out, HANG_PHRASE_MAX, ", %s", client_meaning(fault->client));
	if (cause_of(fault))
		text_append(out, HANG_PHRASE_MAX, ": %s", cause_of(fault));
	if (fault->status == UINT32_MAX)
		text_append(out, HANG_PHRASE_MAX,
			    "; its status read as all ones, as from a card that does not answer, so no more is known");
	return out;
}

const char *culprit_describe(char out[HANG_PHRASE_MAX], const struct culprit *culprit)
{
	text_copy(out, HANG_PHRASE_MAX, *culprit->name ? culprit->name : "a process");
	if (culprit->pid != NOT_GIVEN)
		text_append(out, HANG_PHRASE_MAX, " (pid %" PRId64 ")", culprit->pid);
	if (culprit->tid != NOT_GIVEN && culprit->tid != culprit->pid)
		text_append(out, HANG_PHRASE_MAX, ", thread %s (%" PRId64 ")", culprit->thread, culprit->tid);
	return culprit->pid != NOT_GIVEN || culprit->tid != NOT_GIVEN ? out : NULL;
}

void fault_to_json(struct json_object *object, const struct page_fault *fault)
{
	json_set(object, "address", fault->has_address ? json_new_hex(fault->address) : NULL);
	json_set(object, "access", json_new_text(access_names[fault->access]));
	json_set(object, "client", json_given_text(fault->client));
	json_set(object, "cause", json_new_text(cause_of(fault)));
	json_set(object, "hub", json_given_text(fault->hub));
	json_set(object, "vmid", json_given_number(fault->vmid));
	json_set(object, "pasid", json_given_number(fault->pasid));
	json_set(object, "status", json_given_hex(fault->status));
}

void culprit_to_json(struct json_object *object, const struct culprit *culprit)
{
	json_set(object, "process", json_given_text(culprit->name));
	json_set(object, "pid", json_given_number(culprit->pid));
	json_set(object, "thread", json_given_text(culprit->thread));
	json_set(object, "tid", json_given_number(culprit->tid));
}
