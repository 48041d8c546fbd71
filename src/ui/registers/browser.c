#include "ui/registers/browser.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/registers.h"

#define SIDE_BY_SIDE_WIDTH 76
#define VALUE_WIDTH 11

void browser_filter(struct register_browser *browser, const struct asic *asic, const char *filter)
{
	struct asic_register reg;
	size_t capacity = 0;

	browser_clear(browser);
	*browser = (struct register_browser){ .asic = asic };
	text_copy(browser->filter, sizeof(browser->filter), filter);
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; asic_register_at(asic, i, &reg); i++) {
			bool leads = *filter ? register_name_matches(filter, reg.name) : reg.by_amdgpu_ioctl;

			if (pass ? !leads && register_mentions(&reg, filter) : leads)
				*ARRAY_APPEND(browser->matches, browser->match_count, capacity) = i;
		}
	}
}

bool browser_selected(const struct register_browser *browser, struct asic_register *reg)
{
	return (size_t)browser->names.selected < browser->match_count &&
	       asic_register_at(browser->asic, browser->matches[browser->names.selected], reg);
}

void browser_show_value(struct register_browser *browser, uint32_t value, const char *source)
{
	browser->changed_bits = browser->has_value ? browser->value ^ value : 0;
	browser->value = value;
	browser->has_value = true;
	text_copy(browser->source, sizeof(browser->source), source);
}

void browser_show_message(struct register_browser *browser, const char *message)
{
	browser->has_value = false;
	text_copy(browser->message, sizeof(browser->message), message);
}

void browser_clear(struct register_browser *browser)
{
	free(browser->matches);
	browser->matches = NULL;
	browser->match_count = 0;
}

static void draw_names(struct register_browser *browser, struct canvas *canvas)
{
	char title[ASIC_NAME_MAX + 8], note[32];
	struct asic_register reg;

	text_format(title, sizeof(title), "%s%s", *browser->filter ? "/" : "Registers", browser->filter);
	text_format(note, sizeof(note), "%d of %zu", browser->names.selected + 1, browser->match_count);
	canvas_rule(canvas, 0, title, browser->match_count ? note : NULL);
	canvas_take_top(canvas, 1);
	if (!browser->match_count)
		canvas_paragraph(canvas, 1, 0, STYLE_DIM, "No register or field matches. Esc shows them all.");
	list_fit(&browser->names, (int)browser->match_count, canvas->height);
	for (int i = browser->names.top; i < list_end(&browser->names); i++)
		if (asic_register_at(browser->asic, browser->matches[i], &reg))
			canvas_text(canvas, 2, i - browser->names.top, STYLE_PLAIN, "%s", reg.name);
	list_mark(&browser->names, canvas);
	if (browser->opened)
		list_on_click(&browser->names, canvas, CLICK_NOTHING);
}

static void draw_field(const struct register_browser *browser, struct canvas *canvas, int y, struct asic_field field)
{
	uint32_t number = asic_field_value(field, browser->value);
	bool changed = browser->has_value && field.mask & browser->changed_bits;
	enum style style = changed ? STYLE_ACCENT : browser->has_value && !number ? STYLE_DIM : STYLE_PLAIN;
	int right = MIN(canvas->width, 60) - 1;
	char bits[REGISTER_BITS_MAX];

	canvas_text_right(canvas, 6, y, STYLE_DIM, "%s", register_format_bits(bits, field));
	canvas_field(canvas, 7, y, right - 7 - (field.mask >> field.shift > 9 ? VALUE_WIDTH : 2), style, field.name);
	if (browser->has_value)
		canvas_text_right(canvas, right, y, style, number > 9 ? "%#x" : "%u", number);
	if (changed)
		canvas_put(canvas, right, y, style, '*');
}

/* Returns the y after it. */
static int draw_value(const struct register_browser *browser, struct canvas *canvas, const struct asic_register *reg)
{
	if (browser->has_value) {
		canvas_text_right(canvas, VALUE_WIDTH, 1, STYLE_STRONG, "0x%08x", browser->value);
		canvas_text(canvas, VALUE_WIDTH + 2, 1, STYLE_DIM, "%s", browser->source);
	} else if (browser->opened) {
		return canvas_paragraph(canvas, 1, 1, STYLE_WARNING, browser->message);
	} else if (reg->placement != ASIC_MAPPED) {
		canvas_text(canvas, 1, 1, STYLE_DIM, "It has no address here; v decodes a value");
	} else {
		canvas_text(canvas, 1, 1, STYLE_DIM, "Enter reads it%s", reg->by_amdgpu_ioctl ? "" : " (needs root)");
	}
	return 2;
}

static void draw_fields(struct register_browser *browser, struct canvas *canvas, const struct asic_register *reg)
{
	char note[32] = "";

	if (reg->placement == ASIC_MAPPED)
		text_format(note, sizeof(note), "at %#x", reg->offset);
	canvas_rule(canvas, 0, reg->name, *note ? note : NULL);
	canvas_take_top(canvas, draw_value(browser, canvas, reg));

	bool overflows = (int)reg->field_count > canvas->height;
	struct canvas footer = canvas_take_bottom(canvas, overflows);

	browser->fields.scroll_only = true;
	list_fit(&browser->fields, (int)reg->field_count, canvas->height);
	for (int i = browser->fields.top; i < list_end(&browser->fields); i++)
		draw_field(browser, canvas, i - browser->fields.top, asic_field_at(reg, (size_t)i));
	canvas_text(&footer, 1, 0, STYLE_DIM, "fields %d to %d of %zu", browser->fields.top + 1,
		    list_end(&browser->fields), reg->field_count);
}

void browser_draw(struct register_browser *browser, struct canvas *canvas)
{
	bool wide = canvas->width >= SIDE_BY_SIDE_WIDTH;
	int split = wide ? MIN(canvas->width * 2 / 5, 48) : browser->opened ? -1 : canvas->width;
	struct canvas left = canvas_part(canvas, (struct rect){ 0, 0, split, canvas->height });
	struct canvas right = canvas_part(canvas, (struct rect){ split + 1, 0, canvas->width, canvas->height });
	struct asic_register reg;

	if (!browser->asic || !browser->asic->chip) {
		canvas_paragraph(canvas, 1, 1, STYLE_WARNING, "This wavetop does not know the registers of this chip.");
		return;
	}
	if (split > 0)
		draw_names(browser, &left);
	if (browser_selected(browser, &reg))
		draw_fields(browser, &right, &reg);
	if (wide)
		canvas_divider(canvas, split, 0, canvas->height - 1);
}
