/* containers OPERATIONS: C++ containers. An operation replaces a map node, a string and a vector.
 */
#include "workload.h"

#include <map>
#include <string>
#include <vector>

struct record {
	std::string name;
	std::vector<int> values;
};

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);
	uint64_t random = 1;
	std::map<uint32_t, record> records;

	for (size_t i = 0; i < operations; i++) {
		uint32_t key = random_below(&random, 256);

		records.erase(key);
		record &added = records[key];
		added.name.assign(32 + random_below(&random, 64), 'x');
		added.values.resize(1 + random_below(&random, 32));
		escape(&added);
	}
	return 0;
}
