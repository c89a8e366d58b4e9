#include "tools/views/text.h"

#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/cli.h"

#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=%@:,./"
#define USUAL_WIDTH 100
#define LEAST_WIDTH 60
#define LINE_BYTES 4096

struct hw_page hw_page_on(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
	struct winsize size = { .ws_col = 0 };

	ioctl(fileno(out), TIOCGWINSZ, &size);
	return (struct hw_page){
		.out = out,
		.width = size.ws_col ? MAX(MIN(size.ws_col, 120), LEAST_WIDTH) : USUAL_WIDTH,
		.colour = isatty(fileno(out)) && !(no_colour && *no_colour) &&
			  !(terminal && strcmp(terminal, "dumb") == 0),
		.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
	};
}

enum hw_style hw_style_of_cause(const char *cause)
{
	return strcmp(cause, "healthy") == 0        ? HW_GREEN
	       : strcmp(cause, "leak") == 0         ? HW_RED
	       : strcmp(cause, "inconclusive") == 0 ? HW_BOLD
						    : HW_YELLOW;
}

size_t hw_text_decode(const char *text, unsigned *code)
{
	static const unsigned least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned first = (unsigned char)*text;
	size_t length = first < 0x80   ? 1
			: first < 0xc0 ? 0
			: first < 0xe0 ? 2
			: first < 0xf0 ? 3
			: first < 0xf8 ? 4
				       : 0;

	*code = length > 1 ? first & 0xffu >> (length + 1) : first;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	return *code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code < 0xe000)
		       ? 0
		       : length;
}

void hw_text_make_safe(char *text)
{
	char *to = text;

	while (*text) {
		unsigned code;
		size_t length = hw_text_decode(text, &code);
		bool reorders =
			(code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);

		if (!length || code < ' ' || (code >= 0x7f && code < 0xa0) || reorders)
			*to++ = '?';
		else
			to = (char *)memmove(to, text, length) + length;
		text += length ?: 1;
	}
	*to = '\0';
}

static int columns_of(const char *text, size_t bytes)
{
	int columns = 0;

	for (size_t i = 0; i < bytes; i++)
		columns += (text[i] & 0xc0) != 0x80;
	return columns;
}

static void put(struct hw_page *page, enum hw_style style, const char *text, size_t bytes)
{
	static const char *const codes[] = { "", "1", "2", "1;31", "1;33", "1;32", "36" };
	bool styled = page->colour && style != HW_PLAIN;

	if (styled)
		fprintf(page->out, "\033[%sm", codes[style]);
	fwrite(text, 1, bytes, page->out);
	if (styled)
		fputs("\033[0m", page->out);
	page->column += columns_of(text, bytes);
}

void hw_print(struct hw_page *page, enum hw_style style, const char *format, ...)
{
	char text[LINE_BYTES];
	va_list arguments;

	for (; *format == '\n'; format++)
		hw_print_newline(page);
	va_start(arguments, format);
	int length = vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);

	/* Only the format's own newline ends the line, and none in what it quotes. */
	bool ends_line = *format && format[strlen(format) - 1] == '\n';
	if (ends_line && length > 0 && length < LINE_BYTES)
		text[length - 1] = '\0';
	hw_text_make_safe(text);
	put(page, style, text, strlen(text));
	if (ends_line)
		hw_print_newline(page);
}

void hw_print_wrapped(struct hw_page *page, int indent, const char *format, ...)
{
	char text[LINE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	hw_text_make_safe(text);
	hw_print_up_to(page, indent);
	for (const char *word = text; *word;) {
		size_t spaces = strspn(word, " "), length = spaces + strcspn(word + spaces, " ");

		/* A command stays on one line, so that it can be pasted. */
		const char *closing = word[spaces] == '`' ? strchr(word + spaces + 1, '`') : NULL;
		if (closing)
			length = (size_t)(closing - word) + strcspn(closing, " ");
		/* A number stays with its unit. */
		if (length > 0 && word[length - 1] >= '0' && word[length - 1] <= '9' &&
		    word[length])
			length += 1 + strcspn(word + length + 1, " ");

		if (page->column > indent &&
		    page->column + columns_of(word, length) > page->width) {
			hw_print_newline(page);
			hw_print_up_to(page, indent);
			word += spaces;
			length -= spaces;
		}
		put(page, HW_PLAIN, word, length);
		word += length;
	}
	hw_print_newline(page);
}

void hw_print_newline(struct hw_page *page)
{
	fputc('\n', page->out);
	page->column = 0;
}

void hw_print_up_to(struct hw_page *page, int column)
{
	for (; page->column < column; page->column++)
		fputc(' ', page->out);
}

static int eighths_of(double share, int cells)
{
	return (int)lround(fmin(fmax(share, 0), 1) * cells * 8);
}

void hw_print_paragraph(struct hw_page *page, const char *label, const char *text)
{
	if (!*text)
		return;
	hw_print_label(page, label);
	hw_print_wrapped(page, HW_LABEL_COLUMNS, "%s", text);
}

void hw_print_bar(struct hw_page *page, enum hw_style style, double share, int cells)
{
	static const char *const blocks[] = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	char bar[LINE_BYTES] = "", *end = bar;

	for (int left = MAX(eighths_of(share, cells), 1); left > 0; left -= 8)
		end = stpcpy(end, page->unicode ? blocks[MIN(left, 8) - 1]
				  : left >= 4   ? "#"
				  : end == bar  ? "."
						: "");
	put(page, style, bar, (size_t)(end - bar));
}

void hw_print_chart_row(struct hw_page *page, const double *heights, const double *solid,
			int columns, int row, int rows)
{
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	static const char *const letters[] = { " ", "_", "_", ".", ".", ":", ":", ":", "#" };
	char line[LINE_BYTES] = "", *end = line;

	for (int column = 0; column < columns; column++) {
		int eighths = MIN(MAX(MAX(eighths_of(heights[column], rows), 1) - 8 * row, 0), 8);

		bool hollow =
			eighths >= 4 && eighths_of(solid[column], rows) - 8 * row < eighths / 2;

		end = stpcpy(end, hollow ? (page->unicode ? "▒" : ":")
					 : (page->unicode ? blocks : letters)[eighths]);
	}
	while (end > line && end[-1] == ' ')
		end--;
	put(page, HW_CYAN, line, (size_t)(end - line));
}

void hw_print_label(struct hw_page *page, const char *label)
{
	hw_print(page, HW_BOLD, "%s", label);
	hw_print_up_to(page, HW_LABEL_COLUMNS);
}

void hw_print_lines(struct hw_page *page, const char *label, json_t *lines, size_t most)
{
	for (size_t i = 0; i < MIN(json_array_size(lines), most); i++)
		hw_print_paragraph(page, i == 0 ? label : "",
				   json_string_value(json_array_get(lines, i)));
}

void hw_print_more(struct hw_page *page, int indent, size_t count, size_t shown)
{
	if (count > shown)
		hw_print_wrapped(page, indent, "and %zu more; `--top all` lists them",
				 count - shown);
}

void hw_extend_quoted(char **line, const char *lead, const char *word)
{
	const char *quote = *word && !word[strspn(word, PLAIN_IN_A_SHELL)] ? "" : "'";

	hw_extend(line, "%s%s", lead, quote);
	for (const char *inner; (inner = strchr(word, '\'')); word = inner + 1)
		hw_extend(line, "%.*s'\\''", (int)(inner - word), word);
	hw_extend(line, "%s%s", word, quote);
}
