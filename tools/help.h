/* tools/help.h: a command's options, described to a person or to a shell. Each of these exits. */
#pragma once
#include "tools/options.h"

void hw_print_version(void) __attribute__((noreturn));
void hw_print_help(const struct hw_command *command) __attribute__((noreturn));
/*
 * For packaging/completion. A line has a word, the name of its value, its choices and its help,
 * between tabs, with "-" for none. The word is "--" if a program to run follows the options.
 */
void hw_print_completions(const struct hw_command *command) __attribute__((noreturn));
