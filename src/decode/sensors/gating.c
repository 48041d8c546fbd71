#include "decode/sensors/gating.h"

#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

/* Words of the file: amdgpu_debugfs_gca_config_read(). */
enum { WORD_VERSION, WORD_POWER = 25, WORD_CLOCK_LOW, WORD_CLOCK_HIGH = 35, WORD_COUNT };

/* By bit: AMD_CG_SUPPORT_* and AMD_PG_SUPPORT_* in amd_shared.h. */
static const char *const clock_features[] = {
	"GFX_MGCG",    "GFX_MGLS",   "GFX_CGCG",  "GFX_CGLS", "GFX_CGTS",      "GFX_CGTS_LS",  "GFX_CP_LS",
	"GFX_RLC_LS",  "MC_LS",	     "MC_MGCG",	  "SDMA_LS",  "SDMA_MGCG",     "BIF_LS",       "UVD_MGCG",
	"VCE_MGCG",    "HDP_LS",     "HDP_MGCG",  "ROM_MGCG", "DRM_LS",	       "BIF_MGCG",     "GFX_3D_CGCG",
	"GFX_3D_CGLS", "DRM_MGCG",   "DF_MGCG",	  "VCN_MGCG", "HDP_DS",	       "HDP_SD",       "IH_CG",
	"ATHUB_LS",    "ATHUB_MGCG", "JPEG_MGCG", "GFX_FGCG", "REPEATER_FGCG", "GFX_PERF_CLK",
};
static const char *const power_features[] = {
	"GFX_PG",     "GFX_SMG", "GFX_DMG", "UVD",  "VCE",	    "CP",	    "GDS",
	"RLC_SMU_HS", "SDMA",	 "ACP",	    "SAMU", "GFX_QUICK_MG", "GFX_PIPELINE", "MMHUB",
	"VCN",	      "VCN_DPG", "ATHUB",   "JPEG", "IH_SRAM_PG",   "JPEG_DPG",
};

static void name_bits(char *out, size_t size, uint64_t bits, const char *const *names, size_t count)
{
	text_copy(out, size, bits ? "" : "none");
	for (size_t bit = 0; bit < 64; bit++) {
		if (!(bits >> bit & 1))
			continue;
		if (bit < count)
			text_append(out, size, "%s ", names[bit]);
		else
			text_append(out, size, "bit%zu ", bit);
	}
	text_trim(out);
}

bool gating_decode(const void *config, size_t size, struct gating *gating)
{
	uint32_t word[WORD_COUNT] = { 0 };

	memcpy(word, config, MIN(size, sizeof(word)));
	if (size < (WORD_CLOCK_LOW + 1) * sizeof(*word) || word[WORD_VERSION] < 1)
		return false;
	name_bits(gating->clock, sizeof(gating->clock), (uint64_t)word[WORD_CLOCK_HIGH] << 32 | word[WORD_CLOCK_LOW],
		  clock_features, ARRAY_SIZE(clock_features));
	name_bits(gating->power, sizeof(gating->power), word[WORD_POWER], power_features, ARRAY_SIZE(power_features));
	return true;
}
