// Holds memory from variables with each kind of C++ name.
#include <list>
#include <map>
#include <string>
#include <vector>

namespace shop
{
struct Cart {
	static std::map<int, std::string> open;
};
std::map<int, std::string> Cart::open;

static std::list<std::string> &journal()
{
	static std::list<std::string> entries;
	return entries;
}

thread_local std::vector<char> buffer;
} // namespace shop

extern "C" __attribute__((weak)) int heapwhy_scan();

int main()
{
	for (int i = 0; i < 4000; i++) {
		shop::Cart::open[i].assign(2000, 'c');
		shop::journal().emplace_back(1000, 'j');
	}
	shop::buffer.resize(2000000);
	if (heapwhy_scan)
		heapwhy_scan();
	_Exit(0);
}
