# What `./bootstrap demo` diagnoses.
noinst_PROGRAMS = examples/leaking examples/fragmenting
examples_leaking_CFLAGS = $(AM_CFLAGS) -g
examples_fragmenting_CFLAGS = $(AM_CFLAGS) -g
# It calls nothing but malloc, so the linker must be told to keep the library.
examples_fragmenting_LDFLAGS = -no-install -Wl,--no-as-needed
examples_fragmenting_LDADD = libheapwhy.la

# The guide runs some of these, and packaging/check-examples the rest, from an installation.
nobase_dist_doc_DATA += \
	examples/burst.c \
	examples/ci-gate.sh \
	examples/fragmenting.c \
	examples/leaking.c \
	examples/leaking.mjs \
	examples/leaking.py \
	examples/linking/CMakeLists.txt \
	examples/linking/Makefile \
	examples/linking/app.c \
	examples/linking/meson.build \
	examples/rust/Cargo.toml \
	examples/rust/build.rs \
	examples/rust/src/main.rs
