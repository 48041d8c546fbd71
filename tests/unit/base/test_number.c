#include "base/random.h"
#include "test.h"

TEST(durations_are_read_in_every_documented_unit)
{
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = { { "500ms", 500000000 },	{ "10s", 10000000000 }, { "5m", 300000000000 },
		      { "8h", 28800000000000 }, { "1.5", 1500000000 },	{ "-2s", -2000000000 } };
	int64_t ns;

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		CHECK(number_parse_duration(cases[i].text, &ns));
		CHECK_INT(ns, cases[i].ns);
	}
}

TEST(what_is_not_a_duration_is_refused)
{
	static const char *const texts[] = {
		"", "soon", "s", "1,5s", "nan", "inf", "0x10", " 1", "1 s", "1e30h", "1ss"
	};
	int64_t ns;

	for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++)
		CHECK_THAT(!number_parse_duration(texts[i], &ns), "took '%s'", texts[i]);
}

TEST(formatted_numbers_read_back_to_their_last_decimal)
{
	uint64_t seed = 1;
	char text[NUMBER_TEXT_MAX];

	for (int i = 0; i < 100000; i++) {
		int decimals = (int)random_below(&seed, 10);
		double value = (random_unit(&seed) - 0.5) * pow(10, (double)random_below(&seed, 30) - 8);
		size_t length = number_format(text, value, decimals);

		CHECK_INT(length, strlen(text));
		CHECK_NEAR(strtod(text, NULL), value, 0.5001 * pow(10, -decimals) + fabs(value) * 1e-15);
	}
}

TEST(numbers_are_short_and_unknown_is_empty)
{
	static const struct {
		double value;
		const char *text;
	} cases[] = { { 0, "0" }, { 100, "100" }, { 0.05, "0.05" }, { -0.001, "0" }, { 43.7, "43.7" }, { NAN, "" } };
	char text[NUMBER_TEXT_MAX];

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		number_format(text, cases[i].value, 2);
		CHECK_TEXT(text, cases[i].text);
	}
}

TEST(times_are_iso_8601_in_utc)
{
	char text[NUMBER_TEXT_MAX];

	CHECK_TEXT(number_format_time(text, 1000000000 * SECOND + 7 * MILLISECOND), "2001-09-09T01:46:40.007Z");
	CHECK_TEXT(number_format_time(text, -MILLISECOND), "1969-12-31T23:59:59.999Z");
}
