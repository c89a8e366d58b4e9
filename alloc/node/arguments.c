#include "alloc/node/arguments.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FORBIDDING                                                                                 \
	"*--@(?(experimental-)permission|experimental-policy|build-snapshot|"                      \
	"experimental-?(default-)config-file)*"
/* Their value may be the name of a script. */
#define TAKING_SCRIPT                                                                              \
	"@(-r|--@(require|import|*loader|*-file*|test-*|*snapshot*|watch-path|eval|print)|-[ep]|-" \
	"pe)"
/* One line, with nothing that Node.js would unescape, or take for a comment. */
#define PLAIN_VALUE "@(\"*([!\"\\\\])\"|'*([!'])'|*([!\"'`#]))"

static bool matches(const char *pattern, const char *text)
{
	return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

/* Where it cannot be told from an option's value, it is taken for that, which is the safe side. */
static bool is_script(const char *word, const char *before)
{
	return *word != '-' &&
	       (*before != '-' || strchr(before, '=') ||
		(matches("*.?([cm])[jt]s", word) && !matches(TAKING_SCRIPT, before)));
}

static void take_assignment(struct hw_node_arguments *arguments, char *line)
{
	static const char start[] = HW_NODE_OPTIONS "=";
	char *value = line + (strncmp(line, "export ", 7) == 0 ? 7 : 0);
	size_t length = strlen(line);

	while (length > 0 && strchr(" \t\r\n", line[length - 1]))
		line[--length] = '\0';
	arguments->is_unclear |= strncmp(value, start, sizeof start - 1) != 0 || length > 1024 ||
				 !matches(PLAIN_VALUE, value += sizeof start - 1);
	if (arguments->is_unclear)
		return;
	free(arguments->options);
	arguments->options = *value == '"' || *value == '\'' ? strndup(value + 1, strlen(value) - 2)
							     : strdup(value + strspn(value, " "));
	arguments->is_unclear = !arguments->options;
}

static void read_env_file(struct hw_node_arguments *arguments, const char *path)
{
	struct stat status;
	char *line = NULL;
	size_t room = 0;

	if (stat(path, &status) != 0)
		return;
	/* A pipe can be read only once. */
	FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	arguments->is_unclear |= !file;
	while (file && getline(&line, &room, file) > 0)
		if (strstr(line, HW_NODE_OPTIONS) && line[strspn(line, " \t")] != '#')
			take_assignment(arguments, line);
	free(line);
	if (file)
		fclose(file);
}

void hw_node_arguments_read(struct hw_node_arguments *arguments, char **argv)
{
	const char *variable = getenv(HW_NODE_OPTIONS);
	bool is_apps = false;

	*arguments = (struct hw_node_arguments){ .options = variable ? strdup(variable) : NULL };
	arguments->is_unclear = variable && !arguments->options;
	for (char **word = argv && *argv ? argv + 1 : NULL; word && *word; word++) {
		if (strcmp(*word, "--") == 0)
			break;
		is_apps |= is_script(*word, word == argv + 1 ? "" : word[-1]);
		arguments->forbids_agent |= !is_apps && **word == '-' && matches(FORBIDDING, *word);
		arguments->runs_no_script |= !is_apps && matches("--run?(=*)", *word);

		/* Node.js itself looks for these among the app's arguments too. */
		const char *path = strchr(*word, '=') ? strchr(*word, '=') + 1 : word[1];
		if (!variable && path && matches("--env-file?(-if-exists)?(=*)", *word))
			read_env_file(arguments, path);
	}
	arguments->forbids_agent |= arguments->options && matches(FORBIDDING, arguments->options);
}
