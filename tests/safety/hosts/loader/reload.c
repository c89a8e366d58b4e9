/* Loads two plugins in turn, so that each gets the addresses that the other has left. */
#include "tests/safety/hosts/host.h"

#include <dlfcn.h>

static NOINLINE void run_plugin(const char *path, bool keep)
{
	void *plugin = dlopen(path, RTLD_NOW);

	CHECK(plugin);
	void (*run)(bool) = (void (*)(bool))dlsym(plugin, "plugin_run");

	CHECK(run);
	run(keep);
	CHECK(dlclose(plugin) == 0);
	CHECK(!dlopen(path, RTLD_NOW | RTLD_NOLOAD));
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	for (int round = 0; round < 100; round++) {
		run_plugin(argv[1], round == 50);
		run_plugin(argv[2], round == 50);
	}
	leave_landmark();
}
