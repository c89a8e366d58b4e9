# What `./bootstrap demo` diagnoses.
noinst_PROGRAMS = examples/leaking examples/fragmenting
examples_leaking_CFLAGS = $(AM_CFLAGS) -g
examples_fragmenting_CFLAGS = $(AM_CFLAGS) -g
