/* What a new_handler throws reaches the caller, or makes a nothrow form return null. */
#include "tests/safety/hosts/host.h"

#include <new>

struct over_quota : std::bad_alloc {
};

int main()
{
	const size_t size = opaque(size_t{ 1 } << 60);
	bool caught_as_thrown = false;

	std::set_new_handler([] { throw over_quota(); });
	try {
		operator delete(escape(operator new(size)));
	} catch (const std::bad_alloc &error) {
		caught_as_thrown = dynamic_cast<const over_quota *>(&error) != nullptr;
	}
	CHECK(caught_as_thrown);
	CHECK(!escape(operator new(size, std::nothrow)));
	leave_landmark();
}
