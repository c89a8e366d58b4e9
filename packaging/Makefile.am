dist_man_MANS += docs/heapwhy.3
dist_doc_DATA += docs/packages.md

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
bashcompletion_DATA = packaging/completion/heapwhy
zshcompletion_DATA = packaging/completion/_heapwhy
CLEANFILES += $(bashcompletion_DATA) $(zshcompletion_DATA)

# Both shells read --help with one awk program, which each file carries.
EMBED_AWK = $(AM_V_GEN)$(MKDIR_P) $(@D) && \
	sed -e '/^@HELP_AWK[@]/{r $(srcdir)/packaging/completion/help.awk' -e 'd;}' $< >$@.new && mv $@.new $@
packaging/completion/heapwhy: packaging/completion/bash.in packaging/completion/help.awk
	$(EMBED_AWK)
packaging/completion/_heapwhy: packaging/completion/zsh.in packaging/completion/help.awk
	$(EMBED_AWK)

tests_product_product_SOURCES += tests/product/manual.c

EXTRA_DIST += \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/heapwhy.lintian-overrides \
	debian/rules \
	debian/source/format \
	packaging/check \
	packaging/check-examples \
	packaging/completion/bash.in \
	packaging/completion/help.awk \
	packaging/completion/zsh.in \
	tests/product/hosts/complete.zsh
