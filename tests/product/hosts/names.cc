// Sites whose names and lines take some finding.
#include <vector>

#include "tests/product/hosts/host.h"

namespace shop
{
template <typename Item> struct Basket {
	std::vector<Item> items;

	APART void add(const Item &item)
	{
		items.push_back(item); // basket line
	}
};
} // namespace shop

static void *volatile block;

static inline __attribute__((always_inline)) void inlined_site()
{
	block = malloc(4 * MIB); // inlined line
}

extern "C" APART void host_of_inlined()
{
	inlined_site(); // calling line
	keep(block);
}

// As rustc mangles app::cache::insert, in its older scheme and its newer.
APART void legacy_rust() __asm__("_ZN3app5cache6insert17h0123456789abcdefE");
APART void legacy_rust()
{
	block = malloc(2 * MIB);
}

APART void new_rust() __asm__("_RNvNtCs1234_3app5cache6remove");
APART void new_rust()
{
	block = malloc(3 * MIB);
}

int main()
{
	auto *basket = new shop::Basket<long>;

	keep(basket);
	for (long i = 0; i < 1000000; i++)
		basket->add(i);
	host_of_inlined();
	legacy_rust();
	new_rust();
	return 0; // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it stays live to be named
}
