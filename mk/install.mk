# `make install` and `make uninstall`, under DESTDIR and PREFIX. docs/install.md lists what goes where.
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/wavetop
UNITDIR ?= $(PREFIX)/lib/systemd/system
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETION_DIR ?= $(DATADIR)/fish/vendor_completions.d
INSTALL ?= install

# These keep their places under DOCDIR, so that the links between them hold.
DOCUMENTS := $(wildcard README.md LICENSE docs/*.md docs/images/* dist/prometheus/* dist/systemd/* \
	logs/README.md logs/before.csv* logs/after.csv* \
	$(foreach log,logs/stock.csv logs/undervolted.csv,$(addprefix $(log),.meta.json .processes .frames/anchors .frames/1/*) $(log)))

define NEWLINE


endef

# Calls $(1) with each file's mode, source and destination, so that install and uninstall share one list.
define each_installed
$(call $(1),755,$(BUILD)/wavetop,$(BINDIR)/wavetop)
$(call $(1),644,man/wavetop.1,$(MANDIR)/man1/wavetop.1)
$(call $(1),644,completions/wavetop.bash,$(BASH_COMPLETION_DIR)/wavetop)
$(call $(1),644,completions/wavetop.zsh,$(ZSH_COMPLETION_DIR)/_wavetop)
$(call $(1),644,completions/wavetop.fish,$(FISH_COMPLETION_DIR)/wavetop.fish)
$(call $(1),644,dist/systemd/wavetop.service,$(UNITDIR)/wavetop.service)
$(foreach file,$(DOCUMENTS),$(call $(1),644,$(file),$(DOCDIR)/$(file))$(NEWLINE))
endef
install_file = @$(INSTALL) -D -m $(1) $(2) "$(DESTDIR)$(3)"
remove_file = @rm -f "$(DESTDIR)$(3)"
# As systemd wants a path written.
UNIT_QUOTE = $(if $(word 2,$(BINDIR)),")
UNIT_PROGRAM = $(UNIT_QUOTE)$(subst %,%%,$(BINDIR))/wavetop$(UNIT_QUOTE)

.PHONY: install uninstall
install: all
	$(call each_installed,install_file)
	@sed -i 's|^ExecStart=wavetop|ExecStart=$(subst &,\&,$(UNIT_PROGRAM))|' \
		"$(DESTDIR)$(UNITDIR)/wavetop.service" "$(DESTDIR)$(DOCDIR)/dist/systemd/wavetop.service"
	@echo "Installed $(DESTDIR)$(BINDIR)/wavetop"

# Folders that other programs share stay, even if they are empty.
uninstall:
	$(call each_installed,remove_file)
	@for folder in docs/images docs dist/prometheus dist/systemd dist \
		$(foreach log,stock undervolted,logs/$(log).csv.frames/1 logs/$(log).csv.frames) logs ''; do \
		rmdir "$(DESTDIR)$(DOCDIR)/$$folder" 2>/dev/null || true; done
	@echo "Removed $(DESTDIR)$(BINDIR)/wavetop"
