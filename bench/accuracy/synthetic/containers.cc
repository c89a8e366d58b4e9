/* C++ programs, whose culprits stand behind operator new and the standard containers. */
#include <array>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "../support/support.h"

namespace
{

using Sample = std::array<uint64_t, 8>;
using Routes = std::unordered_map<uint64_t, std::string>;

struct Peer {
	std::shared_ptr<Peer> partner;
	std::array<char, 600> state{};
};

OWN_FRAME void record_sample(std::vector<Sample> &history)
{
	history.push_back(Sample{ draw_bits() });
}

/* The last doubling comes late: an earlier one would leave a plateau that hides the growth. */
void growing_vector()
{
	const size_t last_full_capacity = size_t{ 1 } << draw_count(18, 20);
	const auto total = static_cast<size_t>(static_cast<double>(last_full_capacity) /
					       draw_real(0.75, 0.92));
	std::vector<Sample> history;

	service_start_typical();
	while (service_tick())
		for (const size_t due = run_ramp(total, 0, 1); history.size() < due;)
			record_sample(history);
}

OWN_FRAME void remember_route(Routes &routes, size_t length)
{
	routes.try_emplace(draw_bits(), length, 'r');
}

/* The table's buckets double as it fills. Its destructor is a tear-down before exit. */
void fill_routes(double full_at)
{
	const size_t length = draw_count(200, 900);
	const size_t total = draw_mib(30, 80) / length;
	Routes routes;

	service_start_typical();
	while (service_tick())
		for (const size_t due = run_ramp(total, 0, full_at); routes.size() < due;)
			remember_route(routes, length);
}

void unbounded_map()
{
	fill_routes(1);
}

void bounded_map()
{
	fill_routes(draw_real(0.3, 0.6));
}

OWN_FRAME void pair_peers()
{
	auto caller = std::make_shared<Peer>();

	caller->partner = std::make_shared<Peer>();
	caller->partner->partner = caller;
	touched(caller->state.data(), caller->state.size());
}

void reference_cycles()
{
	const size_t total = draw_mib(30, 90) / (2 * sizeof(Peer));
	size_t paired = 0;

	service_start_typical();
	while (service_tick())
		for (const size_t due = run_ramp(total, 0, 1); paired < due; paired++)
			pair_peers();
}

OWN_FRAME void queue_message(std::deque<std::string> &messages, size_t length)
{
	messages.emplace_back(length, 'm');
}

void draining_deque()
{
	const size_t length = draw_count(500, 3000);
	const size_t crest = draw_mib(25, 50) / length;
	const double waves = static_cast<double>(draw_count(3, 4)) + 0.5;
	std::deque<std::string> messages;

	service_start_typical();
	while (service_tick()) {
		const size_t due = run_wave(crest, waves);

		while (messages.size() > due)
			messages.pop_front();
		while (messages.size() < due)
			queue_message(messages, length);
	}
}

OWN_FRAME void build_lookup_key(size_t length)
{
	std::string key(length, 'k');

	touched(key.data(), 1);
}

void temporary_strings()
{
	const struct sizes lengths = sizes_ragged(24, 200);

	service_start_typical();
	while (run_progress() < 1)
		for (int i = 0; i < 10000; i++)
			build_lookup_key(sizes_draw(lengths));
}

constexpr scenario caused_by(const char *name, void (*play)(), cause verdict) noexcept
{
	return { name, play, verdict, {}, nullptr, nullptr, nullptr, {} };
}

} // namespace

extern "C" const scenario container_scenarios[] = {
	caused_by("leak-cxx-vector", growing_vector, { "leak", "record_sample" }),
	caused_by("leak-cxx-hash-table", unbounded_map, { "leak", "remember_route" }),
	caused_by("leak-cxx-cycles", reference_cycles, { "leak", "pair_peers" }),
	caused_by("cache-cxx-hash-table", bounded_map, { "cache", "remember_route" }),
	caused_by("workload-cxx-deque", draining_deque, { "workload", "queue_message" }),
	caused_by("churn-cxx-strings", temporary_strings, { "churn", "build_lookup_key" }),
	{},
};
