#include "log/read/source.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void notes_add(struct notes *notes, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	text_clean(text, sizeof(text), text);
	for (size_t i = 0; i < notes->count; i++)
		if (!strcmp(notes->text[i], text))
			return;
	*ARRAY_APPEND(notes->text, notes->count, notes->capacity) = memory_strdup(text);
}

void notes_clear(struct notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		free(notes->text[i]);
	free(notes->text);
	*notes = (struct notes){ 0 };
}

const struct card *run_info_card(const struct run_info *info, const char *gpu)
{
	for (size_t i = 0; i < info->card_count; i++)
		if (!strcmp(info->card[i].gpu, gpu))
			return &info->card[i];
	return NULL;
}
