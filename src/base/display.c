#include "base/display.h"

#include <langinfo.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/memory.h"
#include "base/text.h"

static locale_t utf8_locale;
static bool user_has_utf8;

static void load_locales(void)
{
	locale_t user = newlocale(LC_CTYPE_MASK, "", NULL);

	user_has_utf8 = user && !strcmp(nl_langinfo_l(CODESET, user), "UTF-8");
	if (user && !user_has_utf8)
		freelocale(user);
	utf8_locale = user_has_utf8 ? user : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

bool display_is_utf8(void)
{
	pthread_once(&once, load_locales);
	return user_has_utf8;
}

int display_width(const char *text, size_t length)
{
	pthread_once(&once, load_locales);

	locale_t before = uselocale(utf8_locale);
	int width = 0;

	/* wcwidth() gives -1 for a character that it does not know. */
	for (const char *at = text; at < text + length;)
		width += abs(wcwidth((wchar_t)text_next_char(&at)));
	uselocale(before);
	return width;
}

void display_wrap(FILE *stream, int width, const char *lead, const char *text)
{
	char *clean = memory_strdup(text);
	int indent = fprintf(stream, "%s", lead), column = indent;

	for (const char *word = text_clean(clean, strlen(clean) + 1, clean); word[strspn(word, " ")];) {
		size_t gap = strspn(word, " "), length = gap + strcspn(word + gap, " ");

		if (column > indent && column + display_width(word, length) > width) {
			column = fprintf(stream, "\n%*s", indent, "") - 1;
			word += gap;
			length -= gap;
		}
		fwrite(word, 1, length, stream);
		column += display_width(word, length);
		word += length;
	}
	fputc('\n', stream);
	free(clean);
}
