/*
 * single_threaded OPERATIONS: an operation makes a shared_ptr, copies it 16 times and writes 16
 * characters. stdio and shared_ptr skip their locking until the process has a second thread.
 */
#include "workload.h"

#include <memory>

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);
	FILE *sink = fopen("/dev/null", "w");

	if (!sink)
		fail("/dev/null");
	for (size_t i = 0; i < operations; i++) {
		auto letter = std::make_shared<char>('x');

		for (int use = 0; use < 16; use++) {
			std::shared_ptr<char> copy = letter;

			escape(&copy);
			putc(*copy, sink);
		}
	}
	return fclose(sink) ? EXIT_FAILURE : 0;
}
