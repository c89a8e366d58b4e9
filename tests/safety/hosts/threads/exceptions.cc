/* Throws through frames whose destructors allocate, and checks that the unwinder is libgcc's. */
#include "tests/safety/hosts/host.h"

#include <dlfcn.h>
#include <stdexcept>
#include <string>

struct counts_unwinding {
	int &unwound;

	~counts_unwinding()
	{
		churn(3);
		unwound++;
	}
};

static NOINLINE void throw_from_depth(int depth, int &unwound)
{
	counts_unwinding guard{ unwound };

	if (depth == 1)
		throw std::runtime_error(std::string(500, 'x'));
	if (depth > 1)
		throw_from_depth(depth - 1, unwound);
}

static void *throw_and_catch(void *unused)
{
	for (int i = 0; i < 300; i++) {
		int unwound = 0;

		try {
			throw_from_depth(10, unwound);
			CHECK(false);
		} catch (const std::runtime_error &error) {
			CHECK(unwound == 10 && strlen(error.what()) == 500);
		}
	}
	return unused;
}

int main()
{
	pthread_t other = start_thread(throw_and_catch, 0);
	Dl_info unwinder;

	throw_and_catch(nullptr);
	join(other);
	CHECK(dladdr(dlsym(RTLD_DEFAULT, "_Unwind_RaiseException"), &unwinder));
	CHECK(strstr(unwinder.dli_fname, "libgcc_s"));
	leave_landmark();
}
