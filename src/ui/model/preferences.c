#include "ui/model/preferences.h"

#include <string.h>

#include "base/text.h"

bool preferences_hidden(const struct preferences *preferences, const char *panel)
{
	return dict_get(&preferences->hidden, panel) != NULL;
}

void preferences_toggle(struct preferences *preferences, const char *panel)
{
	if (preferences_hidden(preferences, panel))
		dict_remove(&preferences->hidden, panel);
	else
		dict_set(&preferences->hidden, panel, "hidden");
	preferences->changed = true;
}

bool preferences_graph(struct preferences *preferences, const char *key)
{
	char(*graph)[METRIC_KEY_MAX] = preferences->graph;
	size_t place = 0;

	preferences->changed = true;
	while (place < GRAPHS_MAX - 1 && strcmp(graph[place], key))
		place++;
	if (place == 0) {
		memmove(graph, graph + 1, (GRAPHS_MAX - 1) * sizeof(*graph));
		graph[GRAPHS_MAX - 1][0] = '\0';
		return false;
	}
	memmove(graph + 1, graph, place * sizeof(*graph));
	text_copy(graph[0], sizeof(*graph), key);
	return true;
}
