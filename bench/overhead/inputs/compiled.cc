/* The C++ compiler's work: a short file that instantiates a good part of the standard library. */
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

std::vector<std::pair<int, std::string>> words_by_count(const std::string &text)
{
	std::istringstream words(text);
	std::map<std::string, int> counts;
	std::vector<std::pair<int, std::string>> ranked;

	for (std::string word; words >> word;)
		counts[word]++;
	ranked.reserve(counts.size());
	for (const auto &[word, count] : counts)
		ranked.emplace_back(count, word);
	std::sort(ranked.begin(), ranked.end());
	return ranked;
}
