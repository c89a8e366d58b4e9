#include "stats/format/quantity.h"

#include <errno.h>
#include <string.h>

#define LARGEST 1e18

struct unit {
	const char *names; /* each between spaces */
	double factor;
};

static const struct unit byte_units[] = {
	{ "  b byte bytes ", 1 },    { " k kb ki kib ", 0x1p10 }, { " m mb mi mib ", 0x1p20 },
	{ " g gb gi gib ", 0x1p30 }, { " t tb ti tib ", 0x1p40 }, { NULL, 0 },
};

static const struct unit time_units[] = {
	{ " us usec ", 1e-6 },
	{ " ms msec millisecond milliseconds ", 1e-3 },
	{ "  s sec secs second seconds ", 1 },
	{ " m min mins minute minutes ", 60 },
	{ " h hr hrs hour hours ", 3600 },
	{ " d day days ", 86400 },
	{ " w week weeks ", 604800 },
	{ NULL, 0 },
};

static const struct unit percent_units[] = { { "  % ", 1 }, { NULL, 0 } };

static const char *past_blanks(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* In "1,500" it may be a decimal point or not, depending on who typed it. */
static bool may_mark_thousands(const char *comma)
{
	return strspn(comma + 1, "0123456789") == 3;
}

bool hw_has_doubtful_comma(const char *text)
{
	const char *comma = strchr(text, ',');

	return comma && may_mark_thousands(comma);
}

static bool is_decimal_comma(const char *at)
{
	return *at == ',' && at[1] >= '0' && at[1] <= '9' && !may_mark_thousands(at);
}

static bool take_number(const char **text, double *value)
{
	const char *at = past_blanks(*text);
	double digits = 0, scale = 0;
	bool any = false;

	for (;; at++) {
		if (*at >= '0' && *at <= '9') {
			digits = digits * 10 + (*at - '0');
			scale *= 10;
			any = true;
		} else if ((*at == '.' || (any && is_decimal_comma(at))) && scale == 0) {
			scale = 1;
		} else if (*at != '_' || !any) {
			break;
		}
	}
	*value = scale > 0 ? digits / scale : digits;
	*text = past_blanks(at);
	return any;
}

/* Takes a number and its unit. `bare` tells that there was no unit. */
static bool take_term(const char **text, const struct unit *units, double *value, bool *bare)
{
	char name[20] = " ";
	size_t length = 1;

	if (!take_number(text, value))
		return false;
	for (; length < sizeof name - 2; ++*text) {
		char letter = (char)(**text >= 'A' && **text <= 'Z' ? **text + 'a' - 'A' : **text);

		if ((letter < 'a' || letter > 'z') && letter != '%')
			break;
		name[length++] = letter;
	}
	name[length] = ' ';
	*bare = length == 1;
	*text = past_blanks(*text);
	while (units->names && !strstr(units->names, name))
		units++;
	*value *= units->factor;
	return units->names && *value <= LARGEST;
}

static int parse_one_term(const char *text, const struct unit *units, double *result)
{
	double value;
	bool bare;

	if (!take_term(&text, units, &value, &bare) || *text)
		return -EINVAL;
	*result = value;
	return 0;
}

int hw_parse_bytes(const char *text, double *bytes)
{
	return parse_one_term(text, byte_units, bytes);
}

int hw_parse_percent(const char *text, double *percent)
{
	return parse_one_term(text, percent_units, percent);
}

int hw_parse_seconds(const char *text, double *seconds)
{
	bool clock = strchr(text, ':'), bare;
	double total = 0, value;

	for (int term = 0; term < 4; term++) {
		if (!take_term(&text, time_units, &value, &bare) || (clock && !bare))
			break;
		/* "1h30" might mean minutes or seconds. */
		if (!clock && bare && (term > 0 || *text))
			break;
		total = (clock ? total * 60 : total) + value;
		if (!*text) {
			*seconds = total;
			return 0;
		}
		if (clock && (term == 2 || *text++ != ':'))
			break;
	}
	return -EINVAL;
}
