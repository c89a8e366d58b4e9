// A profiler interns the names it sees. Rare ones trickle in, until the binaries have no more.
#include <string>
#include <unordered_set>

#include "set.h"

namespace
{

using symbol_table = std::unordered_set<std::string>;

OWN_FRAME void intern_symbol(symbol_table &symbols, size_t id)
{
	std::string name = "_ZN" + std::to_string(id);

	name.append(300 + id * 7919 % 900, 'T');
	symbols.insert(name);
}

} // namespace

void play_interned_symbols()
{
	size_t vocabulary = draw_count(32000, 48000);
	double sightings = static_cast<double>(vocabulary) * draw_real(11, 14);
	traffic samples = {};
	symbol_table symbols;

	shop_open(draw_real(14, 19), 8);
	while (shop_tick()) {
		// Agents connect over the first part of the run.
		double connected = static_cast<double>(run_ramp(100, 0.05, 0.3)) / 100;

		for (size_t due = traffic_due(&samples, sightings * connected); due; due--)
			intern_symbol(symbols, draw_count(0, draw_count(0, 5) ? vocabulary : 500));
	}
}
