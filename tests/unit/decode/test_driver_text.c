/* The parsers of the driver's small files, and of saved text. */
#include "decode/fdinfo.h"
#include "decode/fences.h"
#include "decode/sensors/dpm.h"
#include "decode/sensors/gating.h"
#include "test.h"

#define CLIENT "pos:\t0\ndrm-driver:\tamdgpu\ndrm-client-id:\t7\ndrm-pdev:\t0000:03:00.0\n"

static struct fdinfo info;

TEST(fdinfo_is_read_in_each_unit_and_by_old_and_new_keys)
{
	CHECK(fdinfo_parse(CLIENT "drm-memory-vram:\t2048 KiB\ndrm-memory-gtt: \t512 KiB\ndrm-engine-gfx:\t99 ns\n"
				  "drm-engine-enc:\t5 ns\ndrm-engine-enc_1:\t6 ns\ndrm-engine-capacity-dma:\t2\n",
			   &info));
	CHECK_TEXT(info.slot, "0000:03:00.0");
	CHECK(info.client == 7 && info.has_engine_time && info.vram_mib == 2 && info.gtt_mib == 0.5);
	CHECK(info.engine_ns[ENGINE_GFX] == 99 && info.engine_ns[ENGINE_ENCODE] == 11 && !info.engine_ns[ENGINE_DMA]);
	CHECK(info.engine_capacity[ENGINE_DMA] == 2 && isnan(info.evicted_mib));

	CHECK(fdinfo_parse(CLIENT "drm-total-vram:\t9 MiB\ndrm-resident-vram:\t3 MiB\ndrm-resident-gtt:\t524288\n",
			   &info));
	CHECK(info.vram_mib == 3 && info.gtt_mib == 0.5);
}

TEST(fdinfo_of_linux_5_14_has_memory_but_no_time)
{
	CHECK(fdinfo_parse("pdev:\t0000:03:00.0\npasid:\t32770\nvram mem:\t4096 kB\ngtt mem:\t0 kB\ngfx0:\t12.5%\n",
			   &info));
	CHECK(info.client == 32770 && info.vram_mib == 4 && !info.has_engine_time);
}

TEST(fdinfo_of_other_drivers_or_without_figures_is_no_client)
{
	CHECK(!fdinfo_parse(
		"drm-driver:\ti915\ndrm-client-id:\t7\ndrm-pdev:\t0000:00:02.0\ndrm-engine-compute:\t5 ns\n", &info));
	CHECK(!fdinfo_parse(CLIENT, &info));
	CHECK(!fdinfo_parse(CLIENT "drm-memory-vram:\t18446744073709551615 KiB\ndrm-engine-gfx:\t-5 ns\n", &info));
}

TEST(fdinfo_cut_anywhere_gives_no_false_number)
{
	const char whole[] = CLIENT "drm-memory-vram:\t123456 KiB\ndrm-engine-gfx:\t987654 ns\n";
	char text[sizeof(whole)];

	for (size_t size = 1; size <= sizeof(whole); size++) {
		fdinfo_parse(text_copy(text, size, whole), &info);
		CHECK(isnan(info.vram_mib) || info.vram_mib == 123456 / 1024.0);
		CHECK(info.engine_ns[ENGINE_GFX] == (size == sizeof(whole) ? 987654 : 0));
	}
}

TEST(fences_leave_out_the_trailing_fence_and_rings_cut_short)
{
	struct fence_ring rings[4];

	CHECK_INT(fences_parse("--- ring 0 (gfx_0.0.0) ---\n"
			       "Last signaled fence          0xfffffffe\nLast emitted                 0x00000001\n"
			       "Last signaled trailing fence 0x00000000\nLast emitted                 0x00000009\n"
			       "--- ring 1 (sdma0) ---\n"
			       "Last signaled fence          0x00000020\nLast emitted                 0x0000002",
			       rings, 4),
		  1);
	CHECK_TEXT(rings[0].name, "gfx_0.0.0");
	CHECK_INT(fence_ring_pending(&rings[0]), 3);
	CHECK_INT(fence_ring_pending(&(struct fence_ring){ .signaled = 5, .emitted = 4 }), 0);
}

TEST(dpm_tables_with_odd_lines_are_read)
{
	static const struct {
		const char *text, *words;
		double present; /* -1 for none. */
	} cases[] = {
		{ "0: 500Mhz \n1: 2660Mhz *\n", "500 [2660] MHz", 2660 },
		{ "S: 19Mhz *\n0: 500Mhz\n", "[19] 500 MHz", 19 },
		{ "0: 0Mhz *\n1: 0Mhz *\n", "[0] [0] MHz", 0 },
		{ "0: 300Mhz *\n1: 600Mhz *\n", "[300] [600] MHz", -1 },
		{ "0: 96MHz\r\n1: 456MHz\r\n", "96 456 MHz", -1 },
		{ "0: 2.5GT/s, x1 81Mhz \n1: 16.0GT/s, x8 306Mhz *\n", "2.5x1 [16x8] GT/s", 16 },
		{ "\n", "", -1 },
		{ "0: 5.0.0Mhz *\nrubbish\n1: 12", "", -1 },
	};
	struct dpm_table table;
	char words[128];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		dpm_parse(cases[i].text, &table);
		CHECK_TEXT(dpm_describe(words, sizeof(words), &table), cases[i].words);
		CHECK_NEAR(dpm_present(&table) ? dpm_present(&table)->speed : -1, cases[i].present, 0);
	}
}

TEST(gating_features_are_named_from_both_halves_of_the_flags)
{
	const uint32_t config[36] = { [0] = 5, [25] = 1 << 14 | 1 << 19, [26] = 1 | 1u << 31, [35] = 2 | 4 };
	struct gating gating;

	CHECK(gating_decode(config, sizeof(config), &gating));
	CHECK_TEXT(gating.clock, "GFX_MGCG GFX_FGCG GFX_PERF_CLK bit34");
	CHECK_TEXT(gating.power, "VCN JPEG_DPG");
	CHECK(!gating_decode(config, 26 * 4, &gating));
}
