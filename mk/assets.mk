# The script and style of HTML pages are built into the program, as lists of bytes.
PAGE_ASSETS := $(BUILD)/gen/charts.js.inc $(BUILD)/gen/page.css.inc
GENERATED += $(PAGE_ASSETS)

$(PAGE_ASSETS): $(BUILD)/gen/%.inc: src/output/html/%
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
