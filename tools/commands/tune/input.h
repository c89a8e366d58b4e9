/* tools/commands/tune/input.h: our standard input, kept so that every run reads the same. */
#pragma once
#include <sys/types.h>

struct hw_tune_input {
	int descriptor; /* -1 if there is none */
	off_t start;
};

/* Copies a pipe to a temporary file. A terminal, or a pipe that stays silent, is no input. */
struct hw_tune_input hw_tune_input_keep(void);
/* The descriptor, wound back for another run. */
int hw_tune_input_rewind(const struct hw_tune_input *input);

/* $TMPDIR, or the usual place. */
const char *hw_tune_temporary_directory(void);
