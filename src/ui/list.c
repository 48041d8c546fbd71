#include "ui/list.h"

#include "base/memory.h"
#include "ui/keys.h"

void list_fit(struct list *list, int count, int height)
{
	list->count = count;
	list->height = MAX(height, 1);
	list->selected = CLAMP(list->selected, 0, MAX(count - 1, 0));
	if (!list->scroll_only)
		list->top = CLAMP(list->top, list->selected - list->height + 1, list->selected);
	list->top = CLAMP(list->top, 0, MAX(count - list->height, 0));
}

int list_end(const struct list *list)
{
	return MIN(list->count, list->top + list->height);
}

bool list_act(struct list *list, int action)
{
	const int steps[ACTION_OWN] = {
		[ACTION_UP] = -1,
		[ACTION_DOWN] = 1,
		[ACTION_PAGE_UP] = -MAX(list->height, 1),
		[ACTION_PAGE_DOWN] = MAX(list->height, 1),
		[ACTION_FIRST] = -MAX(list->count, 1),
		[ACTION_LAST] = MAX(list->count, 1),
	};

	if (action < 0 || action >= ACTION_OWN || !steps[action])
		return false;
	*(list->scroll_only ? &list->top : &list->selected) += steps[action];
	list_fit(list, list->count, list->height);
	return true;
}

void list_mark(const struct list *list, struct canvas *canvas)
{
	if (list->scroll_only || !list->count)
		return;
	canvas_put(canvas, 0, list->selected - list->top, STYLE_PLAIN, '>');
	canvas_restyle(canvas, list->selected - list->top, STYLE_SELECTED);
	list_on_click(list, canvas, CLICK_ROW);
}

void list_on_click(const struct list *list, struct canvas *canvas, enum click_kind kind)
{
	for (int i = list->top; i < list_end(list); i++)
		canvas_on_click(canvas, 0, canvas->width, i - list->top, (struct click){ kind, i - list->selected });
}
