#include "core/device/bank.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

struct bank_part {
	uint32_t *value;
	uint32_t max; /* The limit of the select register's field: the driver silently truncates more. */
};

/* Returns the number of parts in `text`, or 0 if it is malformed. */
static size_t parse_parts(const char *text, const struct bank_part *parts, size_t capacity, bool allow_all)
{
	char copy[BANK_TEXT_MAX], *rest = text_copy(copy, sizeof(copy), text);
	size_t count = 0;

	for (; rest && strlen(text) < sizeof(copy); count++) {
		const char *word = text_trim(strsep(&rest, ","));
		uint64_t number = BANK_ALL;

		if (count == capacity)
			return 0;
		if (!(allow_all && !strcmp(word, "all")) &&
		    (!number_parse_unsigned(word, &number) || number > parts[count].max))
			return 0;
		*parts[count].value = (uint32_t)number;
	}
	return count;
}

int bank_parse_grbm(const char *text, void *field, struct error *err)
{
	struct register_bank *bank = field;
	const struct bank_part parts[] = { { &bank->se, 255 }, { &bank->sh, 255 }, { &bank->instance, 255 } };

	bank->by_grbm = true;
	bank->sh = bank->instance = BANK_ALL;
	if (!parse_parts(text, parts, ARRAY_SIZE(parts), true))
		return error_set(err, -EINVAL, "want SE,SH,INSTANCE such as 1,0,all, each up to 255 or all");
	return 0;
}

int bank_parse_srbm(const char *text, void *field, struct error *err)
{
	struct register_bank *bank = field;
	const struct bank_part parts[] = {
		{ &bank->me, 3 }, { &bank->pipe, 3 }, { &bank->queue, 7 }, { &bank->vmid, 15 }
	};

	bank->by_srbm = true;
	if (parse_parts(text, parts, ARRAY_SIZE(parts), false) < 3)
		return error_set(err, -EINVAL, "want ME,PIPE,QUEUE[,VMID] such as 1,0,2, at most 3,3,7,15");
	return 0;
}

int bank_parse_copy(const char *text, void *field, struct error *err)
{
	const struct bank_part part = { field, 15 };

	return parse_parts(text, &part, 1, false) ? 0 : error_set(err, -EINVAL, "want a number from 0 to 15");
}

const struct register_bank *bank_if_chosen(const struct register_bank *bank)
{
	return bank->by_grbm || bank->by_srbm || bank->xcc ? bank : NULL;
}

bool bank_is_broadcast(const struct register_bank *bank)
{
	return bank->by_grbm && (bank->se == BANK_ALL || bank->sh == BANK_ALL || bank->instance == BANK_ALL);
}

static void append_part(char *out, const char *name, uint32_t value)
{
	text_append(out, BANK_TEXT_MAX, "%s%s ", *out ? ", " : "", name);
	if (value == BANK_ALL)
		text_append(out, BANK_TEXT_MAX, "all");
	else
		text_append(out, BANK_TEXT_MAX, "%u", value);
}

char *bank_format(char out[BANK_TEXT_MAX], const struct register_bank *bank)
{
	*out = '\0';
	if (bank->xcc)
		append_part(out, "xcc", bank->xcc);
	if (bank->by_grbm) {
		append_part(out, "se", bank->se);
		append_part(out, "sh", bank->sh);
		append_part(out, "instance", bank->instance);
	}
	if (bank->by_srbm) {
		append_part(out, "me", bank->me);
		append_part(out, "pipe", bank->pipe);
		append_part(out, "queue", bank->queue);
		append_part(out, "vmid", bank->vmid);
	}
	return out;
}
