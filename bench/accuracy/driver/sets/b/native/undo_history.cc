// An editor's versions share all but the path to each edit. It keeps a fixed number for undo.
#include <array>
#include <deque>
#include <memory>

#include "set.h"

namespace
{

constexpr size_t depth = 8;

struct node {
	std::array<std::shared_ptr<const node>, 2> children;
	std::array<char, 390> text;
};
using version = std::shared_ptr<const node>;

OWN_FRAME void edit_path(const version &from, size_t position, version &to)
{
	const node *old = from.get();
	version *slot = &to;

	for (size_t level = 0; level < depth; level++, position /= 2) {
		auto copy = old ? std::make_shared<node>(*old) : std::make_shared<node>();

		old = old ? old->children[position % 2].get() : nullptr;
		*slot = copy;
		slot = &copy->children[position % 2];
	}
}

} // namespace

void play_undo_history()
{
	size_t limit = draw_count(8000, 13000);
	double edits = static_cast<double>(limit) * draw_real(2.1, 2.8);
	std::deque<version> history(1);
	traffic typing = {};

	gateway_open(draw_real(11, 18), 6);
	while (gateway_tick()) {
		for (size_t due = traffic_due(&typing, edits); due; due--) {
			version next;

			edit_path(history.back(), draw_bits(), next);
			history.push_back(next);
			if (history.size() > limit)
				history.pop_front();
		}
	}
}
