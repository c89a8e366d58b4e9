// An indexer parses every article, and copies out each title as it goes. When the articles are
// dropped, a title is left on nearly every page.
#include <forward_list>
#include <string>

#include "set.h"

namespace
{

using texts = std::forward_list<std::string>;

OWN_FRAME void parse_paragraph(texts &paragraphs)
{
	paragraphs.emplace_front(draw_count(200, 1100), 'p');
}

OWN_FRAME void index_title(texts &titles)
{
	titles.emplace_front(draw_count(30, 110), 't');
}

// It outweighs the titles, but fills its own pages.
OWN_FRAME void load_stem_table(texts &tables)
{
	tables.emplace_front(draw_count(2 * KIB, 6 * KIB), 's');
}

} // namespace

void play_harvested_titles()
{
	// As in a daemon, the index is not torn down.
	static texts &tables = *new texts, &titles = *new texts;
	const size_t articles = draw_count(32000, 55000);
	const double ends_at = draw_real(0.25, 0.4);
	texts paragraphs;

	relay_open(4);
	for (size_t left = draw_count(3000, 5000); left; left--)
		load_stem_table(tables);
	for (size_t parsed = 0; parsed < articles; relay_tick()) {
		for (const size_t due = run_ramp(articles, 0, ends_at); parsed < due; parsed++) {
			for (size_t left = draw_count(2, 6); left; left--)
				parse_paragraph(paragraphs);
			index_title(titles);
		}
	}
	paragraphs.clear();
	while (relay_tick())
		;
}
