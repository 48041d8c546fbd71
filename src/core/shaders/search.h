/* Which shader each wave of a capture runs, and which draw or dispatch started it. */
#pragma once
#include "core/queues/user_queues.h"
#include "core/waves/inspect.h"
#include "decode/shaders/code_object.h"
#include "decode/shaders/launches.h"

enum shader_scope {
	SCOPE_ALL, /* Every graphics and compute ring that has work, and all user queues. */
	SCOPE_NONE,
	SCOPE_RING,
	SCOPE_BUFFER,
	SCOPE_QUEUES,
};

/* Where to look. A zeroed one looks everywhere. */
struct shader_search {
	enum shader_scope scope;
	const char *ring;
	struct vm_span buffer;
	struct queue_choice queues;
	const struct code_objects *objects; /* May be NULL. */
};

/* Runs wave_inspect() and fills capture->shaders. Fails before halting if the ring or queue does not exist. Other read
 * failures become notes. Of the request's hooks, `scanned` is called, after the packets are read. */
int shader_inspect(const struct gpu *gpu, const struct wave_request *request, const struct shader_search *search,
		   struct wave_capture *capture, struct error *err);

/* Symbolizes the PCs of a grouped capture from its saved code, so needs no GPU. */
void shader_name_saved(struct wave_capture *capture, const struct code_objects *objects);
