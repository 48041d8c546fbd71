#include "decode/vm/span.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXAMPLE "with the address and the size in bytes in hexadecimal, such as 3@0x800100002000.0x80"

/* Moves *text past the number and the character `end` that must follow it. */
static bool take_number(const char **text, int base, char end, uint64_t *value)
{
	char *after;

	errno = 0;
	*value = strtoull(*text, &after, base);
	if (!isxdigit((unsigned char)**text) || errno || after == *text || *after != end)
		return false;
	*text = after + 1;
	return true;
}

int vm_span_parse(const char *text, struct vm_span *span, struct error *err)
{
	const char *rest = text;
	bool sized = strchr(text, '.');
	uint64_t vmid, address, bytes = 0;

	/* There are 16 VMIDs, so "12" can only be decimal. */
	if (!(take_number(&rest, 10, '@', &vmid) || take_number(&rest, 16, '@', &vmid)) ||
	    !take_number(&rest, 16, sized ? '.' : '\0', &address) || (sized && !take_number(&rest, 16, '\0', &bytes)))
		return error_set(err, -EINVAL, "%.64s: give VMID@ADDR.SIZE, " EXAMPLE, text);
	if (vmid >= VMID_COUNT)
		return error_set(err, -EINVAL, "%.64s: give a VMID from 0 to %d", text, VMID_COUNT - 1);
	if (sized && (!bytes || bytes > VM_SPAN_BYTES_MAX))
		return error_set(err, -EINVAL, "%.64s: give a size from 0x4 to 0x400000 bytes (4 MiB)", text);
	*span = (struct vm_span){ (unsigned)vmid, address, bytes };
	return 0;
}

int vm_span_parse_words(const char *text, bool needs_size, struct vm_span *span, struct error *err)
{
	int ret = vm_span_parse(text, span, err);

	if (!ret && needs_size && !span->bytes)
		return error_set(err, -EINVAL, "%.64s has no size: give VMID@ADDR.SIZE, " EXAMPLE, text);
	if (!ret && (span->address % 4 || span->bytes % 4))
		return error_set(err, -EINVAL, "%.64s: the address and the size must be multiples of 4", text);
	return ret;
}
