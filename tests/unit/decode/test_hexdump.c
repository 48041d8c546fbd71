#include "base/random.h"
#include "decode/hexdump.h"
#include "test.h"

/* What the three programs print for the same 53 bytes. */
#define FIRST "00000000  01 02 03 04 05 06 07 08  09 0a 0b 0c 0d 0e 0f 10  |................|\n"
#define ONES "00000010  ff ff ff ff ff ff ff ff  ff ff ff ff ff ff ff ff  |................|\n"
#define LAST "00000030  61 62 20 63 64                                    |ab cd|\n00000035\n"
#define CANONICAL FIRST ONES "*\n" LAST
#define PLAIN \
	"0000000 0201 0403 0605 0807 0a09 0c0b 0e0d 100f\n0000010 ffff ffff ffff ffff ffff ffff ffff ffff\n*\n" \
	"0000030 6261 6320 0064                         \n0000035\n"
#define XXD \
	"00000000: 0102 0304 0506 0708 090a 0b0c 0d0e 0f10  ................\n" \
	"00000010: ffff ffff ffff ffff ffff ffff ffff ffff  ................\n" \
	"00000020: ffff ffff ffff ffff ffff ffff ffff ffff  ................\n" \
	"00000030: 6162 2063 64                             ab cd\n"

static uint8_t bytes[64];
static size_t size;

static int parse(const char *text)
{
	memset(bytes, 0, sizeof(bytes));
	return hexdump_parse(text, bytes, sizeof(bytes), &size, &err);
}

static bool has_the_true_bytes(void)
{
	for (size_t i = 0; i < size; i++)
		if (i >= 53 || bytes[i] != (i < 16 ? i + 1 : i < 48 ? 0xff : (size_t) "ab cd"[i - 48]))
			return false;
	return true;
}

TEST(hexdump_of_each_program_gives_the_same_bytes_whatever_is_around_it)
{
	const char *const dumps[] = { CANONICAL, PLAIN, XXD,
				      "Since commit\nc1dc4cc\n```\n$ hexdump -C gpu_metrics\n" CANONICAL
				      "```\n*\ndeadbeef\n",
				      "> " FIRST "\n>   " ONES "> * \n> " LAST };

	for (size_t i = 0; i < ARRAY_SIZE(dumps); i++) {
		CHECK_INT(parse(dumps[i]), 0);
		CHECK_THAT(size == 53 && has_the_true_bytes(), "dump %zu gives %zu bytes", i, size);
	}
}

TEST(hexdump_that_is_damaged_is_refused_by_line)
{
	const char *const cases[][2] = { { FIRST ONES LAST, "line 3: its offset" },
					 { FIRST "00000010  ff ff zz\n*\n" LAST, "line 4: its offset" },
					 { FIRST ONES ONES, "line 3: its offset" },
					 { FIRST "\033[31m" ONES "*\n" LAST, "line 4: its offset" },
					 { FIRST "*\n[...]\n" LAST, "line 4: its offset" },
					 { CANONICAL CANONICAL, "line 6: a second dump" },
					 { FIRST ONES "*\n", "length is not known" },
					 { FIRST "*\nfffffff0\n", "too long" } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		CHECK_INT(parse(cases[i][0]), -EBADMSG);
		CHECK_CONTAINS(err.text, cases[i][1]);
	}
	CHECK_INT(parse(ONES LAST), -ENODATA);
}

TEST(hexdump_with_lines_cut_short_gives_true_bytes_or_an_error)
{
	const char *const lines[] = { FIRST, ONES, "*\n", LAST };
	uint64_t seed = 5;

	for (int round = 0; round < 2000; round++) {
		char text[400] = "";

		for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
			/* Without the line that it repeats, a "*" makes the true dump of another file. */
			int length = i == 1 || random_below(&seed, 2) ? 200 : (int)random_below(&seed, 80);

			text_append(text, sizeof(text), "%.*s\n", length, lines[i]);
		}
		CHECK_THAT(parse(text) || has_the_true_bytes(), "misread:\n%s", text);
	}
}
