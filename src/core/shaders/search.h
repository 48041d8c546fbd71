/* Which shader each wave of a capture runs, and which draw or dispatch started it. */
#pragma once
#include "core/shaders/user_queues.h"
#include "core/waves/inspect.h"
#include "decode/shaders/code_object.h"
#include "decode/shaders/launches.h"

enum shader_scope {
	SCOPE_ALL, /* Every graphics and compute ring that has work, and ROCm's queues. */
	SCOPE_NONE,
	SCOPE_RING,
	SCOPE_BUFFER,
	SCOPE_QUEUES,
};

/* Where to look. A zeroed one looks everywhere. */
struct shader_search {
	enum shader_scope scope;
	const char *ring;
	struct command_buffer buffer;
	struct queue_choice queues;
	const struct code_objects *objects; /* May be NULL. */
};

/* wave_inspect(), and fills capture->shaders. Fails before any halt if the ring or the queue is not there. What else
 * cannot be read becomes a note. */
int shader_inspect(const struct gpu *gpu, const struct wave_request *request, const struct shader_search *search,
		   struct wave_capture *capture, struct error *err);

/* Names the PCs of a grouped capture by the code that it holds, and so needs no GPU. */
void shader_name_saved(struct wave_capture *capture, const struct code_objects *objects);
