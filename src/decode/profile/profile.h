/* Wave samples over a period, as plain data. Shares are of all waves' time on the card. */
#pragma once
#include "decode/profile/share.h"
#include "decode/shaders/words.h"
#include "decode/waves/capture.h"

#define PROFILE_SPOTS_MAX 65536
#define PROFILE_SPACES_MAX 128

/* One process's memory. It may have had several VMIDs; this is the first that it was seen with. */
struct profile_space {
	unsigned vmid;
	struct wave_process process;
	struct shader_map shaders;
};

struct profile_count {
	struct hits hits;
	double wait_weight[WAIT_SETS];
};

/* One instruction. */
struct profile_spot {
	struct profile_count count;
	size_t space;
	uint64_t pc;
	int64_t word; /* The first at the PC, or UNKNOWN. */
	char *instruction; /* NULL if unknown. */
	struct shader_place place; /* This and the next are set by profile_rank(). */
	size_t shader;
};

struct profile_shader {
	struct profile_count count;
	size_t space;
	const struct shader *shader; /* NULL for the rest of the space's code. */
};

/* A zeroed one is empty. */
struct profile {
	struct wave_capture about; /* The card, the time, the notes, and how long all halts took. It has no waves. */
	int64_t duration_ns;
	size_t reads, halts;
	double read_weight; /* Of the waves in all reads: divided by `reads`, the mean number on the card. */
	struct hits all, wait[WAIT_SETS];

	struct profile_space space[PROFILE_SPACES_MAX];
	size_t space_count;
	struct profile_spot *spot; /* Hottest first, as are the shaders, after profile_rank(). */
	size_t spot_count, spot_capacity;
	struct profile_shader *shader;
	size_t shader_count, shader_capacity;
};

void profile_sort_spots(struct profile *profile);
/* Once the spaces' maps are complete. */
void profile_rank(struct profile *profile);
void profile_clear(struct profile *profile);

struct share profile_share(const struct profile *profile, const struct profile_count *count);
/* NAN if nothing was read. */
double profile_mean_waves(const struct profile *profile);
/* The commonest wait reason, and its percentage. */
unsigned profile_main_wait(const struct profile_count *count, double *pct);
/* Fills `waits` with the sets that were seen, commonest first, and returns how many. */
size_t profile_waits(const struct profile *profile, unsigned waits[WAIT_SETS]);

/* Phrases that the text and the screen share. Each returns `out`. */
char *profile_words_headline(char out[SHADER_PHRASE_MAX], const struct profile *profile);
/* "8400 samples from 30000 reads in 3 s; 120 waves on average" */
char *profile_words_effort(char out[SHADER_PHRASE_MAX], const struct profile *profile);
/* " 55.0%  1.1", in fixed columns. */
char *profile_words_share(char out[NUMBER_TEXT_MAX], struct share share);
/* "vector memory"; "vector memory (80%)" if there are other reasons; "?". */
char *profile_words_wait(char out[SHADER_PHRASE_MAX], const struct profile_count *count);
char *profile_words_instruction(char out[SHADER_PHRASE_MAX], const struct profile_spot *spot);
char *profile_words_shader(char out[SHADER_PHRASE_MAX], const struct profile *profile,
			   const struct profile_shader *shader);
/* "#1+0x1c", by the shader's rank; "#1" if it has no start. */
char *profile_words_offset(char out[NUMBER_TEXT_MAX], const struct profile_spot *spot);

/* The document of `profile --json`. */
struct json_object *profile_to_json(const struct profile *profile);
/* A line for each instruction and wait: frames between semicolons, and a count. */
void profile_print_folded(FILE *out, const struct profile *profile);
