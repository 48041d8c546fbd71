#include "decode/fences.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

static bool parse_heading(const char *line, struct fence_ring *ring)
{
	int end = 0;

	*ring = (struct fence_ring){ 0 };
	return sscanf(line, "--- ring %*[0-9] (%31[-A-Za-z0-9_.]) ---%n", ring->name, &end) == 1 && end;
}

/* The kernel prints eight digits, so fewer mean that the text is truncated. */
static bool parse_number(char *line, const char *label, uint32_t *number)
{
	uint64_t value;

	if (!text_after(line, label))
		return false;

	const char *digits = text_trim(line + strlen(label));

	if (strlen(digits) != strlen("0x00000000") || !text_after(digits, "0x") ||
	    !number_parse_unsigned(digits, &value))
		return false;
	*number = (uint32_t)value;
	return true;
}

size_t fences_parse(const char *text, struct fence_ring *rings, size_t capacity)
{
	enum { WANT_HEADING, WANT_SIGNALED, WANT_EMITTED } state = WANT_HEADING;
	struct fence_ring ring = { 0 };
	size_t count = 0;
	char line[96];

	while (*text && count < capacity) {
		size_t length = strcspn(text, "\n");

		text_format(line, sizeof(line), "%.*s", (int)length, text);
		text += length + (text[length] == '\n');
		if (text_after(line, "---")) {
			state = parse_heading(line, &ring) ? WANT_SIGNALED : WANT_HEADING;
		} else if (state == WANT_SIGNALED && parse_number(line, "Last signaled fence", &ring.signaled)) {
			state = WANT_EMITTED;
		} else if (state == WANT_EMITTED) {
			/* Only the very next line: a later "Last emitted" is that of the trailing fence. */
			if (parse_number(line, "Last emitted", &ring.emitted))
				rings[count++] = ring;
			state = WANT_HEADING;
		}
	}
	return count;
}
