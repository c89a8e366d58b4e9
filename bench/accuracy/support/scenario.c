/* The command line of every scenario program: `--list`, or `NAME SEED`. */
#include "scenario.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "draw.h"
#include "run.h"

void scenario_fail(const char *what)
{
	perror(what);
	_Exit(EXIT_FAILURE);
}

static const char *or_empty(const char *text)
{
	return text ? text : "";
}

static void print_cause(struct cause cause)
{
	printf("\t%s\t%s", or_empty(cause.class_name), or_empty(cause.culprit));
}

static void print_row(const struct scenario *row)
{
	printf("%s", row->name);
	print_cause(row->verdict);
	print_cause(row->lesser);
	printf("\t%s\t%s\t%s", or_empty(row->tolerated), or_empty(row->malloc_conf),
	       or_empty(row->only_on));
	print_cause(row->on_glibc.verdict);
	printf("\t%s\n", or_empty(row->on_glibc.tolerated));
}

static void print_truths(void)
{
	puts("name\tclass\tculprit\tlesser_class\tlesser_culprit\ttolerated\tmalloc_conf\tonly_on"
	     "\tglibc_class\tglibc_culprit\tglibc_tolerated");
	for (const struct scenario *const *table = catalogue; *table; table++)
		for (const struct scenario *row = *table; row->name; row++)
			print_row(row);
}

static const struct scenario *find_scenario(const char *name)
{
	for (const struct scenario *const *table = catalogue; *table; table++)
		for (const struct scenario *row = *table; row->name; row++)
			if (strcmp(row->name, name) == 0)
				return row;
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "--list") == 0) {
		print_truths();
		return 0;
	}

	const struct scenario *scenario = argc == 3 ? find_scenario(argv[1]) : NULL;

	if (!scenario) {
		fprintf(stderr, "usage: %s --list | NAME SEED\n", argv[0]);
		return 2;
	}
	draw_seed(strtoull(argv[2], NULL, 10), scenario->name);
	run_begin(draw_real(5, 7));
	scenario->play();
	return 0;
}
