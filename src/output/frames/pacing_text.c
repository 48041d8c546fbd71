#include "output/frames/pacing_text.h"

#include "analysis/figure.h"
#include "base/text.h"

char *pacing_text(char text[PACING_TEXT_MAX], const struct pacing *pacing)
{
	bool each = !isnan(pacing->hitches);
	char time[FIGURE_MAX];

	text_format(text, PACING_TEXT_MAX, "%s%.0f frame%s in %s: %.1f fps", each ? "" : "About ", pacing->frames,
		    pacing->frames == 1 ? "" : "s", figure_duration(time, pacing->seconds), pacing->mean_fps);
	if (!isnan(pacing->low_1_fps))
		text_append(text, PACING_TEXT_MAX, ", 1%% low %.1f fps", pacing->low_1_fps);
	if (each)
		text_append(text, PACING_TEXT_MAX, ", p99 %.1f ms, %.0f hitch%s", pacing->p99_ms, pacing->hitches,
			    pacing->hitches == 1 ? "" : "es");
	return text;
}
