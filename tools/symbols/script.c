#include "tools/symbols/script.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/scripts.h"
#include "tools/cli.h"
#include "tools/dictionary.h"
#include "tools/symbols/source_map.h"

#define MOST_FILE_BYTES (256 << 20)
#define LINK "# sourceMappingURL="
/* How far before a frame its function's name is looked for. */
#define MOST_MAPPINGS_BACK 20000

struct hw_script {
	char *text, *directory; /* the second is the map's */
	struct hw_source_map map;
	uint32_t *offsets; /* in the text, of each mapping */
	struct hw_dictionary texts;
};

/* NULL unless it is a regular file, and of `wanted_bytes` if that is not 0. */
static char *read_file(const char *path, uint64_t wanted_bytes)
{
	struct stat status;
	bool fits = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    (!wanted_bytes || (uint64_t)status.st_size == wanted_bytes);

	if (fits && status.st_size > MOST_FILE_BYTES)
		hw_warn("warning: %s is over %d MiB, so no source map is applied", path,
			MOST_FILE_BYTES >> 20);

	int file = fits && status.st_size <= MOST_FILE_BYTES
			   ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
			   : -1;
	if (file < 0)
		return NULL;

	char *text = hw_need(calloc((size_t)status.st_size + 1, 1));
	if (read(file, text, (size_t)status.st_size) != status.st_size)
		*text = '\0';
	close(file);
	return text;
}

/* Sets `path`, which is on the heap, to where the file was found. */
static char *find_file(char **path, uint64_t wanted_bytes, const char *const *directories)
{
	char *text = read_file(*path, wanted_bytes);

	for (; !text && directories && *directories; directories++) {
		char *other = hw_format("%s/%s", *directories, basename(*path));

		free(*path);
		text = read_file(*path = other, wanted_bytes);
	}
	return text;
}

/* Drops a URL's query and its escapes. */
static char *decode_url(char *url)
{
	char *end = url;

	for (const char *at = url; *at && *at != '?'; at++) {
		bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) &&
			       isxdigit((unsigned char)at[2]);

		*end++ = (char)(escaped ? strtol((char[]){ at[1], at[2], 0 }, NULL, 16) : *at);
		at += escaped ? 2 : 0;
	}
	*end = '\0';
	return url;
}

/* Takes out "." and "..", without asking a file system that may not have the sources. */
static char *normalise(char *path)
{
	char *start = path + (*path == '/'), *end = start;

	for (const char *at = start; *at;) {
		size_t length = strcspn(at, "/"), step = length + (at[length] == '/');

		if (length == 2 && strncmp(at, "..", 2) == 0) {
			for (end -= end > start; end > start && end[-1] != '/';)
				end--;
		} else if (length > 1 || (length == 1 && *at != '.')) {
			end = (char *)memmove(end, at, step) + step;
		}
		at += step;
	}
	*end = '\0';
	return path;
}

/* The URL in the comment that ends a script, on the heap; or NULL. */
static char *link_in(const char *text)
{
	const char *link = NULL;

	for (const char *at = text; (at = strstr(at, "//" LINK)); at++)
		link = at + strlen("//" LINK);

	size_t length = link ? strcspn(link, " \t\r\n'\"`") : 0;
	const char *rest = length ? link + length + strspn(link + length, " \t\r\n") : NULL;
	return rest && (!*rest || strncmp(rest, "//", 2) == 0) ? hw_need(strndup(link, length))
							       : NULL;
}

/* Sets `path`, which is the script's, to the map's. One with no link may have its map beside it. */
static char *read_map(const char *text, char **path, const char *const *directories)
{
	char *link = link_in(text), *script = *path;
	char *data = link && strncmp(link, "data:", 5) == 0 ? strstr(link, ";base64,") : NULL;

	if (data) {
		data += strlen(";base64,");
		data[hw_base64_decode(data)] = '\0';
		return memmove(link, data, strlen(data) + 1);
	}
	if (!link || strstr(link, "://"))
		*path = hw_format("%s.map", script);
	else
		*path = hw_format("%.*s%s", *link == '/' ? 0 : (int)(basename(script) - script),
				  script, decode_url(link));
	free(script);
	free(link);
	return find_file(path, 0, directories);
}

static void find_offsets(struct hw_script *script)
{
	const char *text = script->text;
	uint32_t line = 0, column = 0, at = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;

	script->offsets = hw_need(calloc(script->map.count + 1, sizeof *script->offsets));
	for (size_t i = 0; i < script->map.count; i++) {
		const struct hw_mapping *mapping = &script->map.mappings[i];

		for (; line < mapping->line && text[at]; column = 0)
			line += text[at++] == '\n';
		for (; column < mapping->column && text[at] && text[at] != '\n';) {
			column += (unsigned char)text[at++] >= 0xf0 ? 2 : 1;
			while ((text[at] & 0xc0) == 0x80)
				at++;
		}
		script->offsets[i] = at;
	}
}

struct hw_script *hw_script_open(const struct hw_frame_name *frame, const char *const *directories)
{
	struct hw_script *script = hw_need(calloc(1, sizeof *script));
	char *path = hw_format("%s", frame->file);

	script->text = find_file(&path, frame->script_bytes, directories);

	char *text = script->text ? read_map(script->text, &path, directories) : NULL;
	const char *problem = text ? hw_source_map_parse(&script->map, text) : NULL;
	bool is_usable = text && !problem;
	if (problem)
		hw_warn("warning: the source map of %s is not applied: %s", frame->file, problem);
	*basename(path) = '\0';
	script->directory = path;
	free(text);
	if (is_usable) {
		find_offsets(script);
		return script;
	}
	hw_script_close(script);
	return NULL;
}

void hw_script_close(struct hw_script *script)
{
	if (!script)
		return;
	hw_source_map_free(&script->map);
	hw_dictionary_free(&script->texts);
	free(script->offsets);
	free(script->directory);
	free(script->text);
	free(script);
}

static const char *keep(struct hw_script *script, char *text)
{
	uint32_t number = hw_dictionary_number(&script->texts, text);

	free(text);
	return script->texts.texts[number];
}

static bool is_in_name(char character)
{
	return isalnum((unsigned char)character) || character & 0x80 || character == '_' ||
	       character == '$';
}

static bool follows(const char *text, const char *at, const char *keyword)
{
	while (at > text && (at[-1] == ' ' || at[-1] == '*'))
		at--;
	return (size_t)(at - text) >= strlen(keyword) &&
	       strncmp(at - strlen(keyword), keyword, strlen(keyword)) == 0;
}

/* Whether the word at `at` is `name`, and a function is being given it. */
static bool defines(const char *text, const char *at, const char *name)
{
	if (strncmp(at, name, strlen(name)) != 0 || is_in_name(at[strlen(name)]))
		return false;
	if (follows(text, at, "function") || follows(text, at, "class"))
		return true;
	at += strlen(name);
	at += strspn(at, " ");
	if (*at != '=')
		return false;
	at += 1 + strspn(at + 1, " ");
	if (*at == '(' || strncmp(at, "function", 8) == 0 || strncmp(at, "class", 5) == 0 ||
	    strncmp(at, "async", 5) == 0)
		return true;
	while (is_in_name(*at))
		at++;
	return strncmp(at + strspn(at, " "), "=>", 2) == 0;
}

/* A map gives a minified name's original where it is written, which is before the function. */
static const char *original_name(const struct hw_script *script, const struct hw_mapping *mapping,
				 const char *name)
{
	const struct hw_mapping *first = script->map.mappings;

	for (size_t past = (size_t)(mapping - first) + 1, back = 0;
	     past > 0 && back < MOST_MAPPINGS_BACK; past--, back++) {
		const struct hw_mapping *other = &first[past - 1];

		if (other->source == mapping->source &&
		    defines(script->text, script->text + script->offsets[past - 1], name))
			return json_string_value(json_array_get(script->map.names, other->name));
	}
	return NULL;
}

/* Sets the file and the module. A bundler's own scheme has a project's name, then a path in that.
 */
static void locate(struct hw_script *script, const char *source, bool is_in_package,
		   struct hw_frame_name *name)
{
	const char *scheme = strstr(source, "://");
	char *path = decode_url(hw_format("%s", scheme ? strchrnul(scheme + 3, '/') : source));
	bool is_in_project = scheme && strncmp(source, "file:", 5) != 0;
	const char *written = path + (is_in_project ? strspn(path, "/") : 0);
	bool stands_alone = *written == '/' || (is_in_project && !is_in_package);
	char package[NAME_MAX];

	name->file =
		keep(script,
		     normalise(hw_format("%s%s", stands_alone ? "" : script->directory, written)));
	if (hw_package_of(name->file, package))
		name->module = keep(script, hw_format("%s", package));
	else if (!is_in_package)
		name->module = keep(script, normalise(hw_format("%s", written)));
	free(path);
}

bool hw_script_translate(struct hw_script *script, const struct hw_frame_name *frame,
			 struct hw_frame_name *original)
{
	const struct hw_mapping *mapping =
		hw_source_map_at(&script->map, frame->line - 1, frame->column - 1);
	const char *source =
		mapping ? json_string_value(json_array_get(script->map.sources, mapping->source))
			: NULL;
	char package[NAME_MAX];

	/* A `data:` URL would be the source itself. A bundle's top level is that of all its parts.
	 */
	if (!source || !*source || strncasecmp(source, "data:", 5) == 0 ||
	    (strcmp(frame->function, HW_TOP_LEVEL) == 0 &&
	     json_array_size(script->map.sources) > 1))
		return false;

	/* V8 calls `a.b = function` "a.b", and only the first part is renamed. */
	const char *renamed = original_name(script, mapping, frame->function);
	*original = (struct hw_frame_name){
		.function = keep(script, hw_format("%.1024s%s", renamed ?: frame->function,
						   renamed ? strchrnul(frame->function, '.') : "")),
		.line = mapping->source_line + 1,
		.wrapper_hint = frame->wrapper_hint,
	};
	locate(script, source, hw_package_of(frame->file, package), original);
	original->home =
		keep(script, hw_format("%s:%u", original->file,
				       strcmp(frame->function, HW_ANONYMOUS) ? 0 : original->line));
	return true;
}
