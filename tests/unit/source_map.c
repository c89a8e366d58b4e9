/* The decoding of source maps. */
#include "tools/symbols/source_map.h"

#include <criterion/criterion.h>
#include <string.h>

/* Column 0 is line 0 of a; column 16 is line 17 of b, and named; the next line is unmapped from 3.
 */
#define PART                                                                                       \
	"{\"sourceRoot\":\"src\",\"sources\":[\"a\",\"b\"],\"names\":[\"first\"],"                 \
	"\"sourcesContent\":[\"\\ud800 \\\\ud800 \\u0000\"],"                                      \
	"\"mappings\":\"AAAA,gBCiBAA;AAFA,G\"}"

static struct hw_source_map map;

static const char *parse(const char *text)
{
	char *copy = strdup(text);

	hw_source_map_free(&map);
	const char *problem = hw_source_map_parse(&map, copy);
	free(copy);
	return problem;
}

static void expect_at(uint32_t line, uint32_t column, const char *source, uint32_t source_line)
{
	const struct hw_mapping *mapping = hw_source_map_at(&map, line, column);

	cr_assert(mapping, "nothing at %u:%u", line, column);
	cr_expect_str_eq(json_string_value(json_array_get(map.sources, mapping->source)), source);
	cr_expect_eq(mapping->source_line, source_line);
}

Test(source_map, a_place_has_the_last_mapping_before_it_on_its_line)
{
	cr_assert_null(parse(")]}'\n" PART));
	expect_at(0, 15, "src/a", 0);
	expect_at(0, 16, "src/b", 17);
	cr_expect_eq(hw_source_map_at(&map, 0, 16)->name, 0);
	expect_at(1, 2, "src/b", 15);
	cr_expect_null(hw_source_map_at(&map, 1, 3));
	cr_expect_null(hw_source_map_at(&map, 2, 0));
}

Test(source_map, a_section_shifts_its_lines_and_the_columns_of_its_first)
{
	cr_assert_null(parse("{\"sections\":[{\"offset\":{\"line\":0,\"column\":0},\"map\":" PART
			     "},{\"offset\":{\"line\":5,\"column\":100},\"map\":" PART "}]}"));
	cr_expect_null(hw_source_map_at(&map, 5, 99));
	expect_at(5, 116, "src/b", 17);
	cr_expect_eq(hw_source_map_at(&map, 5, 116)->name, 1);
	expect_at(6, 0, "src/b", 15);
}

Test(source_map, a_damaged_map_is_refused_or_stays_within_its_tables)
{
	unsigned seed = 1, refused = 0;

	for (int round = 0; round < 5000; round++) {
		char text[] = PART;

		for (int i = 0; i < 2; i++)
			text[sizeof text - 4 - (size_t)rand_r(&seed) % 19] =
				"/+gD,;9\"!"[rand_r(&seed) % 9];
		refused += parse(text) != NULL;
		for (size_t i = 0; i < map.count; i++)
			cr_assert(map.mappings[i].source + 1 <= 2 && map.mappings[i].name + 1 <= 1);
	}
	cr_expect(refused > 0 && refused < 5000);
}
