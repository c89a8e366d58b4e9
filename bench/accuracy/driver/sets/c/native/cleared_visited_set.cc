// A crawl's set of visited pages is cleared. Its nodes go to the fast bins, and no later request is
// large enough to make glibc merge them.
#include <array>
#include <set>

#include "set.h"

namespace
{

using fingerprint = std::array<uint64_t, 9>;

OWN_FRAME void mark_visited(std::set<fingerprint> &visited)
{
	visited.insert(visited.end(), fingerprint{ visited.size(), draw_bits() });
}

} // namespace

void play_cleared_visited_set()
{
	const size_t pages = draw_count(650000, 1100000);
	const double ends_at = draw_real(0.25, 0.4);
	std::set<fingerprint> visited;

	relay_open(6);
	while (visited.size() < pages) {
		relay_tick();
		for (const size_t due = run_ramp(pages, 0.05, ends_at); visited.size() < due;)
			mark_visited(visited);
	}
	visited.clear();
	while (relay_tick())
		;
}
