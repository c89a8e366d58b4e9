#include "tests/support/shell.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = "/tmp/heapwhy-test-XXXXXX";

void scratch_enter(void)
{
	cr_assert(getenv("HEAPWHY"), "run the tests through `make check`");
	cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
}

void scratch_leave(void)
{
	sh("rm -rf %s", scratch);
}

static char *slurp(FILE *file)
{
	fseek(file, 0, SEEK_END);
	size_t size = (size_t)ftell(file);
	char *text = calloc(size + 1, 1);

	rewind(file);
	text[fread(text, 1, size, file)] = '\0';
	fclose(file);
	return text;
}

static struct outcome run(bool must_succeed, const char *format, va_list arguments)
{
	FILE *out = tmpfile(), *err = tmpfile();
	char *command;
	int status;

	cr_assert(out && err && vasprintf(&command, format, arguments) >= 0);
	pid_t child = fork();
	if (child == 0) {
		if (!freopen("/dev/null", "r", stdin))
			_exit(126);
		dup2(fileno(out), STDOUT_FILENO);
		dup2(fileno(err), STDERR_FILENO);
		closefrom(3);
		execlp("timeout", "timeout", "-k", "5", getenv("HEAPWHY_TEST_TIMEOUT") ?: "120",
		       "bash", "-c", command, (char *)NULL);
		_exit(127);
	}
	cr_assert_eq(waitpid(child, &status, 0), child);

	struct outcome outcome = {
		WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		slurp(out),
		slurp(err),
	};
	cr_assert(!must_succeed || outcome.status == 0, "`%s` gave %d:\n%.2000s", command,
		  outcome.status, outcome.err);
	free(command);
	return outcome;
}

struct outcome sh(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct outcome outcome = run(false, format, arguments);
	va_end(arguments);
	return outcome;
}

char *sh_ok(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	struct outcome outcome = run(true, format, arguments);
	va_end(arguments);
	return outcome.out;
}

json_t *sh_json(const char *format, ...)
{
	va_list arguments;
	json_error_t error;

	va_start(arguments, format);
	struct outcome outcome = run(true, format, arguments);
	va_end(arguments);
	json_t *root = json_loads(outcome.out, 0, &error);
	cr_assert(root, "not JSON (%s):\n%.2000s", error.text, outcome.out);
	return root;
}

json_t *json_at(json_t *root, const char *path)
{
	while (root && *path) {
		size_t length = strcspn(path, ".");
		char key[128];

		snprintf(key, sizeof key, "%.*s", (int)length, path);

		root = json_is_array(root) ? json_array_get(root, strtoul(path, NULL, 10))
					   : json_object_get(root, key);
		path += length + (path[length] == '.');
	}
	return root;
}

double number_at(json_t *root, const char *path)
{
	json_t *value = json_at(root, path);

	cr_assert(json_is_number(value), "no number at %s in %.2000s", path, json_dumps(root, 0));
	return json_number_value(value);
}

const char *text_at(json_t *root, const char *path)
{
	json_t *value = json_at(root, path);

	cr_assert(json_is_string(value), "no text at %s in %.2000s", path, json_dumps(root, 0));
	return json_string_value(value);
}

json_t *site_named(json_t *sites, const char *function)
{
	json_t *list = json_at(sites, "sites");

	for (size_t i = 0; i < json_array_size(list); i++) {
		json_t *site = json_array_get(list, i);
		const char *name = json_string_value(json_at(site, "function"));

		if (name && strcmp(name, function) == 0)
			return site;
	}
	return NULL;
}

int count_lines(const char *text)
{
	int lines = 0;

	for (; *text; text++)
		lines += *text == '\n';
	return lines;
}
