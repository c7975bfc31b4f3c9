# The page in a real browser: Debian's Chromium, driven by Playwright. Included by the Makefile.

.PHONY: test-page screenshot page-packages

test-page: all $(PAGE_PYTHON)
	@$(PAGE_PYTHON) tests/run.py $(BUILD) page

screenshot: all $(PAGE_PYTHON)
	@BROKERLAB_BUILD=$(BUILD) $(PAGE_PYTHON) tests/page/screenshot.py docs/page.png
	@.make/require-packages $(call unless_found,img2webp,webp)
	@BROKERLAB_BUILD=$(BUILD) $(PAGE_PYTHON) tests/page/animation.py docs/failover.webp

page-packages: test-packages
	@.make/require-packages $(call unless_found,chromium,chromium) fonts-dejavu-core python3-venv

$(PAGE_PYTHON): | page-packages
	@echo "fetch   playwright"
	@$(PYTHON) -m venv --system-site-packages $(dir $(@D))
	@$@ -m pip install --quiet playwright==$(PLAYWRIGHT_VERSION) || { rm -rf $(dir $(@D)); exit 1; }
