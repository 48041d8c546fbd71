/* What a log knows of the card's settings and of its users. */
#include "analysis/who_ran.h"
#include "cli/command.h"
#include "log/read/reader.h"
#include "support/sim_machine.h"

TEST(a_log_records_the_tuning_whatever_its_metrics)
{
	struct log_meta *meta;

	machine_add_card("navi48", "steady");
	CHECK_RUN(EXIT_DONE, "log --count 2 --metrics gpu.* -o %s", test_path("a.csv"));
	CHECK_OK(log_meta_read(test_path("a.csv"), &meta, &err));
	CHECK_TEXT(dict_get(&meta->card->facts, "tuning.voltage_offset"), "0 mV");
	CHECK_TEXT(dict_get(&meta->card->facts, "tuning.power_profile"), "3D_FULL_SCREEN");
	log_meta_free(meta);
}
