#include "analysis/figure.h"
#include "test.h"

TEST(a_real_energy_never_shows_as_zero)
{
	char text[FIGURE_MAX];

	CHECK_TEXT(figure_energy(text, 360, 7200), "0.10 Wh");
	CHECK_TEXT(figure_energy(text, 12, 7200), "12 J");
	CHECK_TEXT(figure_energy(text, 7200, 7.2e6), "2.00 Wh");
	CHECK_TEXT(figure_energy(text, 0.02, 7200), "0.02 J");
	CHECK_TEXT(figure_energy(text, 0, 7200), "0.00 Wh");
}
