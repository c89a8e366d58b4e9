bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = packaging/completion/heapwhy
dist_zshcompletion_DATA = packaging/completion/_heapwhy

EXTRA_DIST += \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/heapwhy.lintian-overrides \
	debian/rules \
	debian/source/format \
	packaging/check \
	packaging/check-examples \
	packaging/install-packages \
	tests/debian13 \
	tests/product/hosts/complete.zsh
