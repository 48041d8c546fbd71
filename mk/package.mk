# `make dist` and `make deb`. Both leave their results in $(BUILD).
RELEASE := wavetop-$(VERSION)
TARBALL := $(BUILD)/$(RELEASE).tar.gz

.PHONY: dist deb
dist:
	@mkdir -p $(BUILD)
	@scripts/make-tarball $(RELEASE) $(TARBALL)
	@echo 'Made $(TARBALL)'

# From the tarball, so that debhelper leaves nothing in the checkout.
deb: dist
	@scripts/install-packages build deb
	@rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb && tar -xzf $(TARBALL) -C $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL dpkg-buildpackage --no-sign
	@rm -rf $(BUILD)/deb/$(RELEASE)
	@echo Made $(BUILD)/deb/wavetop_*.deb
