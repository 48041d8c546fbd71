#include <locale.h>
#include <wchar.h>

#include "base/random.h"
#include "test.h"

TEST(escape_codes_and_broken_utf8_are_cleaned_and_letters_are_kept)
{
	char out[64];

	CHECK_TEXT(text_clean(out, sizeof(out), "\x1b[31mcaf\xc3\xa9\xff\xc2\x9b\n\xed\xa0\x80"),
		   "?[31mcaf\xc3\xa9??????");
	CHECK_TEXT(text_clean(out, 5, "caf\xc3\xa9"), "caf");
}

TEST(any_bytes_come_out_as_text_that_libc_accepts)
{
	uint64_t seed = 7;
	char bytes[24] = "", out[16];
	wchar_t wide[16];

	CHECK(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int round = 0; round < 50000; round++) {
		for (size_t i = 0; i < sizeof(bytes) - 1; i++)
			bytes[i] = (char)(1 + random_below(&seed, 255));

		size_t count = mbstowcs(wide, text_clean(out, sizeof(out), bytes), 16);

		CHECK(count != (size_t)-1);
		for (size_t i = 0; i < count; i++)
			CHECK(wide[i] >= 0x20 && !(wide[i] >= 0x7f && wide[i] < 0xa0));
	}
}

TEST(the_edit_distance_is_levenshteins)
{
	CHECK_INT(text_distance("kitten", "SITTING"), 3);
	CHECK_INT(text_distance("", "abc"), 3);
}
