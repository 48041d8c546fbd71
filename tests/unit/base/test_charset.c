#include "base/charset.h"
#include "base/random.h"
#include "test.h"

static void check_normalised(const char *data, size_t size, const char *want)
{
	size_t length = 0;
	char *text = charset_text(data, size, &length);

	CHECK_TEXT(text, want);
	CHECK_INT(length, strlen(want));
	free(text);
}

#define CHECK_NORMALISED(literal, want) check_normalised(literal, sizeof(literal) - 1, want)

TEST(charset_text_reads_alike_however_it_was_saved)
{
	CHECK_NORMALISED("\xef\xbb\xbfone\r\ntwo\r\r\n\r\n", "one\ntwo\n\n");
	CHECK_NORMALISED("one\r\rtwo\r", "one\n\ntwo\n");
	CHECK_NORMALISED("20\xb0\xa0\x80 caf\xe9\n\xc2\xb0\xc2\xa0x", "20° € café\n° x");
	CHECK_NORMALISED("\xff\xfex\0\r\0\n\0\x3d\xd8\x00\xde\x3d\xd8y\0z", "x\n😀\xef\xbf\xbdy");
	CHECK_NORMALISED("\xfe\xff\0x\x20\xac", "x€");
	CHECK_NORMALISED("w\0a\0v\0e\0\n\0", "wave\n");
	CHECK_NORMALISED("\0w\0a\0v\0e\0\n", "wave\n");
	CHECK_NORMALISED("\xff\xfe\0\0x\0\0\0\xac\x20\0\0", "x€");
	CHECK_NORMALISED("\0\0\0\0\0\0\0\0torn\0\0\0\0 log\n", "torn log\n");
	CHECK(!charset_text("\177ELF\2\1\1", 7, &(size_t){ 0 }));
}

TEST(charset_text_is_always_utf8_without_returns)
{
	const char *starts[] = { "\xff\xfe", "\xfe\xff", "ab" };
	uint64_t seed = 1;
	char data[200];
	size_t length;

	for (int round = 0; round < 900; round++) {
		for (size_t i = 0; i < sizeof(data); i++)
			data[i] = (char)(random_next(&seed) | (i < 64 ? 0x20 : 0));
		memcpy(data, starts[round % 3], 2);

		char *text = charset_text(data, 2 + random_below(&seed, sizeof(data) - 1), &length);
		const char *at = text;

		for (uint32_t character; (character = text_next_char(&at));)
			CHECK(character != TEXT_INVALID && character != '\r');
		CHECK_INT(strlen(text), length);
		free(text);
	}
}
