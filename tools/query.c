#include "tools/query.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
	JSON = 256,
	FROM,
	TO,
	FOCUS,
	SKIP,
	DEBUG_DIRECTORY,
	VERSION_OPTION,
	FIRST_OWN
};

static const struct option common[] = {
	{ "json", no_argument, NULL, JSON },
	{ "from", required_argument, NULL, FROM },
	{ "to", required_argument, NULL, TO },
	{ "focus", required_argument, NULL, FOCUS },
	{ "skip", required_argument, NULL, SKIP },
	{ "debug-dir", required_argument, NULL, DEBUG_DIRECTORY },
	{ "version", no_argument, NULL, VERSION_OPTION },
	{ "help", no_argument, NULL, 'h' },
};

static const char common_help[] =
	"      --from TIME      start there: a mark, 90s, 5m, 50%, or -30s from the end\n"
	"      --to TIME        end there\n"
	"      --focus REGEX    only stacks with a function, file or module that matches\n"
	"      --skip REGEX     look past matching functions too, as allocation wrappers\n"
	"      --debug-dir DIR  look there for programs, libraries and their debug files\n";

static void add_pattern(struct hw_patterns *patterns, const char *option, const char *text)
{
	char reason[128];

	if (patterns->count == HW_MAX_REPEATS)
		hw_die("%s may be given at most %d times", option, HW_MAX_REPEATS);
	patterns->text[patterns->count] = text;
	regex_t *pattern = &patterns->list[patterns->count++];
	int error = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
	if (error) {
		regerror(error, pattern, reason, sizeof reason);
		hw_die("%s: \"%s\" is no regular expression: %s", option, text, reason);
	}
}

bool hw_patterns_match(const struct hw_patterns *patterns, const char *text)
{
	for (size_t i = 0; text && i < patterns->count; i++)
		if (regexec(&patterns->list[i], text, 0, NULL, 0) == 0)
			return true;
	return false;
}

void hw_query_add_debug_directory(struct hw_query *query, const char *path)
{
	struct stat status;
	size_t count = 0;

	while (query->debug_directories[count])
		count++;
	if (count == HW_MAX_REPEATS)
		hw_die("--debug-dir may be given at most %d times", HW_MAX_REPEATS);
	errno = ENOTDIR;
	if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
		hw_die("--debug-dir: %s: %s", path, strerror(errno));
	/* libdw takes a relative directory to be beside the program. */
	query->debug_directories[count] = hw_need(realpath(path, NULL));
}

static void take_option(struct hw_query *query, const struct hw_command *command, int option,
			char **argv)
{
	switch (option) {
	case JSON:
		query->json = true;
		break;
	case FROM:
		query->from = optarg;
		break;
	case TO:
		query->to = optarg;
		break;
	case FOCUS:
		add_pattern(&query->focus, "--focus", optarg);
		break;
	case SKIP:
		add_pattern(&query->skip, "--skip", optarg);
		break;
	case DEBUG_DIRECTORY:
		hw_query_add_debug_directory(query, optarg ?: "");
		break;
	case VERSION_OPTION:
		hw_print_version();
	case 'h':
		hw_print_help(
			command,
			hw_format("%s%s",
				  command->has_no_json ? "" : "      --json           print JSON\n",
				  common_help));
	default:
		hw_die_of_option(command, option, argv);
	}
}

void hw_query_parse_many(struct hw_query *query, const struct hw_command *command, int argc,
			 char **argv, const struct hw_own_option *own)
{
	enum {
		COMMON = sizeof common / sizeof *common,
		MOST_OWN = 8
	};
	struct option options[COMMON + MOST_OWN + 1] = { 0 };
	int option, output = 0;

	*query = (struct hw_query){ .path = NULL };
	memcpy(options, common, sizeof common);
	for (int i = 0; own[i].name; i++) {
		options[COMMON + i] =
			(struct option){ own[i].name, own[i].takes_value, NULL, FIRST_OWN + i };
		output = strcmp(own[i].name, "output") == 0 ? FIRST_OWN + i : output;
	}
	while ((option = getopt_long(argc, argv, output ? ":ho:" : ":h", options, NULL)) != -1) {
		option = option == 'o' ? output : option;
		if (option < FIRST_OWN) {
			take_option(query, command, option, argv);
			continue;
		}
		const char **value = own[option - FIRST_OWN].value;
		*value = *value && optarg ? hw_format("%s,%s", *value, optarg) : optarg ?: "";
	}

	if (optind == argc)
		hw_die("%s needs a recording: heapwhy %s FILE", command->name, command->name);
	query->path = argv[optind];
	query->paths = argv + optind;
	query->path_count = (size_t)(argc - optind);
}

void hw_query_parse(struct hw_query *query, const struct hw_command *command, int argc, char **argv,
		    const struct hw_own_option *own)
{
	hw_query_parse_many(query, command, argc, argv, own);
	if (query->path_count > 1)
		hw_die("%s reads one recording, but was also given \"%s\"", command->name,
		       query->paths[1]);
}

size_t hw_query_count(const char *text)
{
	char *end;
	long count = strtol(text, &end, 10);

	if (strcasecmp(text, "all") == 0)
		return SIZE_MAX;
	if (count < 1 || *end)
		hw_die("--top: \"%s\" is neither a positive number nor \"all\"", text);
	return (size_t)count;
}
