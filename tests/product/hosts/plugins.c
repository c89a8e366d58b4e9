/* Calls ./one.so and then ./two.so, which is loaded where the first was. */
#include <dlfcn.h>
#include <stdint.h>

static uintptr_t call(const char *path, const char *name)
{
	void *library = dlopen(path, RTLD_NOW);
	void *(*function)(void) = library ? (void *(*)(void))dlsym(library, name) : 0;

	if (!function || !function())
		return 0;
	dlclose(library);
	return (uintptr_t)function;
}

int main(void)
{
	uintptr_t first = call("./one.so", "keep_one");

	return !first || call("./two.so", "keep_two") != first;
}
