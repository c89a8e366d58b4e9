/* The C++ compiler's work. Each number instantiates a good part of the standard library anew. */
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

template <int number> struct words {
	enum count : int {
	};

	static std::vector<std::pair<count, std::string>> by_count(const std::string &text)
	{
		std::istringstream stream(text);
		std::map<std::string, count> counts;
		std::vector<std::pair<count, std::string>> ranked;

		for (std::string word; stream >> word;)
			counts[word] = count(counts[word] + number);
		ranked.reserve(counts.size());
		for (const auto &[word, seen] : counts)
			ranked.emplace_back(seen, word);
		std::sort(ranked.begin(), ranked.end());
		return ranked;
	}
};
