# Installing and packing. Included by the Makefile.

.PHONY: install uninstall deb portable test-install

PREFIX ?= /usr/local
ZSH_FUNCTIONS ?= share/zsh/site-functions
VERSION := $(shell sed -n 's/.*kVersion = "\(.*\)";/\1/p' brokerd/base/version.h)

# Each is SOURCE:PLACE, with the place below PREFIX.
PROGRAMS := $(foreach name,ctl brokerd,$(BUILD)/bin/$(name):bin/$(name))
MAN_PAGES := $(BUILD)/ctl.1 $(BUILD)/brokerd.1
OTHER_FILES = $(foreach page,$(MAN_PAGES),$(page):share/man/man1/$(notdir $(page))) \
  ctl/completion.bash:share/bash-completion/completions/ctl \
  ctl/completion.zsh:$(ZSH_FUNCTIONS)/_ctl \
  $(foreach page,README.md LICENSE $(wildcard docs/*.md docs/*.png docs/*.webp),$(page):share/doc/brokerlab/$(page))
# Only `make browser` builds it, and then it is packed and installed with the rest.
BROWSER_PLACE := share/brokerlab/brokerlab.html
BROWSER_FILE = $(addsuffix :$(BROWSER_PLACE),$(wildcard $(BUILD)/brokerlab.html))

# The shell does not know the ~ of `make install PREFIX=~/.local` if it is in quotes.
root = $(DESTDIR)$(if $(filter ~/%,$(PREFIX)),$(HOME)$(PREFIX:~%=%),$(PREFIX))
place = for pair in $(2); do \
  install -D -m $(1) "$${pair%:*}" "$(root)/$${pair\#\#*:}" || exit; done
place_all = $(call place,755,$(PROGRAMS)); $(call place,644,$(OTHER_FILES) $(BROWSER_FILE))

# With the programs, so that `sudo make install` leaves nothing of root's in the build.
all: $(MAN_PAGES)
$(MAN_PAGES): $(BUILD)/%.1: $(BUILD)/bin/ctl
	@$< --lab . man-page $* >$@

install: all
	@$(place_all)
	@echo "Installed $(root)/bin/ctl. Next: ctl doctor"

uninstall:
	@for pair in $(PROGRAMS) $(OTHER_FILES) $(BROWSER_PLACE); do \
	  rm -f "$(root)/$${pair##*:}" || exit; done
	@rmdir "$(root)/$(dir $(BROWSER_PLACE))" 2>/dev/null || true
	@rmdir "$(root)/share/doc/brokerlab/docs" "$(root)/share/doc/brokerlab" 2>/dev/null || true
	@echo "Removed Brokerlab from $(root). Labs and progress, in ~/.local/state/brokerlab, are kept."

# A package must not have an older one than its programs.
deb portable: $(wildcard $(BUILD)/brokerlab.html)

deb: override root = $(BUILD)/deb/root/usr
deb: override ZSH_FUNCTIONS = share/zsh/vendor-completions
deb: all
	@.make/require-packages dpkg-dev
	@rm -rf $(BUILD)/deb
	@$(place_all)
	@.make/pack-deb $(BUILD) $(VERSION)

portable: override root = $(BUILD)/portable/brokerlab-$(VERSION)
portable: all
	@rm -rf $(BUILD)/portable
	@$(place_all)
	@.make/pack-portable $(BUILD) $(VERSION)

test-install:
	@.make/require-packages debootstrap git lintian busybox-static
	@tests/install/run $(BUILD)/install
