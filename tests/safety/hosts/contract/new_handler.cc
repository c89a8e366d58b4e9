/* A failing operator new calls the new_handler until that gives up, then throws. */
#include "tests/safety/hosts/host.h"

#include <new>

static int calls;

static void give_up_on_third_call()
{
	if (++calls == 3)
		std::set_new_handler(nullptr);
}

template <typename Allocate> static bool throws_bad_alloc(Allocate allocate)
{
	try {
		escape(allocate());
	} catch (const std::bad_alloc &) {
		return true;
	}
	return false;
}

template <typename Attempt> static void check_handler_runs(Attempt fails)
{
	calls = 0;
	std::set_new_handler(give_up_on_third_call);
	CHECK(fails() && calls == 3);
}

int main()
{
	static const size_t size = opaque(size_t{ 1 } << 60);
	static const std::align_val_t alignment{ 256 };
	void *(*const throwing[])() = {
		[] { return operator new(size); },
		[] { return operator new[](size); },
		[] { return operator new(size, alignment); },
		[] { return operator new[](size, alignment); },
	};
	void *(*const nothrow[])() = {
		[] { return operator new(size, std::nothrow); },
		[] { return operator new[](size, std::nothrow); },
		[] { return operator new(size, alignment, std::nothrow); },
		[] { return operator new[](size, alignment, std::nothrow); },
	};

	for (auto allocate : throwing)
		check_handler_runs([=] { return throws_bad_alloc(allocate); });
	for (auto allocate : nothrow)
		check_handler_runs([=] { return !escape(allocate()); });
	leave_landmark();
}
