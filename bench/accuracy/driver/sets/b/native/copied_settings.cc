// A scoring loop copies a whole map of weights for every candidate, to change one of them.
#include <map>

#include "set.h"

namespace
{

using weights = std::map<size_t, double>;

OWN_FRAME double score_candidate(const weights &defaults, size_t boosted)
{
	weights own = defaults;

	own[boosted] *= 2;
	return own.begin()->second;
}

} // namespace

void play_copied_settings()
{
	size_t features = draw_count(30, 80);
	volatile double best = 0;
	weights defaults;

	gateway_open(draw_real(6, 9), 12);
	for (size_t feature = 0; feature < features; feature++)
		defaults[feature] = draw_real(0, 1);
	while (run_progress() < 1)
		for (size_t candidate = 0; candidate < 500; candidate++)
			best = best + score_candidate(defaults, draw_count(0, features - 1));
}
