/* A command line that is being completed, and the answer so far. */
#pragma once
#include "cli/machine.h"

struct completion {
	struct invocation call; /* Its argv holds the finished words after the command's name. */
	const char *word; /* The one at the cursor. */
	const char *rest; /* The part of it to complete: what follows "--option=" or "a,b,". */

	/* From the finished words. */
	struct machine_options machine;
	bool reads_gpu; /* False if -d names a card in a log. */
	const char *gfx;
	const char *first_operand;
	int operand_count;

	enum { ANSWER_WORDS, ANSWER_FILES, ANSWER_DIRS, ANSWER_COMMAND } answer;
	int command_from; /* Index in call.argv. */
	struct dict offers; /* Word to description. */
};

/* Keeps `text` if it begins with `rest`, in any letter case. `description` may be NULL. */
void completion_offer(struct completion *completion, const char *text, const char *description);
void completion_offer_value(struct completion *completion, const struct cli_option *option);
void completion_offer_operand(struct completion *completion, const struct operands *operands);
