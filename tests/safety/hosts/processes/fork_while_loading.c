/* Forks while another thread holds the loader's locks. Each child allocates from a new site. */
#include "tests/safety/hosts/host.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

static atomic_bool done;
static const char *plugin_path;

static int hold_loader_lock(struct dl_phdr_info *module, size_t size, void *unused)
{
	(void)module, (void)size, (void)unused;
	usleep(100);
	return 1;
}

static void *load_and_unload(void *unused)
{
	while (!done) {
		void *plugin = dlopen(plugin_path, RTLD_NOW);

		CHECK(plugin && dlclose(plugin) == 0);
		dl_iterate_phdr(hold_loader_lock, NULL);
	}
	return unused;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	plugin_path = argv[1];
	pthread_t loader = start_thread(load_and_unload, 0);

	for (int i = 0; i < 100; i++) {
		pid_t child = fork_or_fail();

		if (child == 0) {
			leave_landmark();
			/* The last child lives to list its modules in a recording. */
			if (i == 99)
				linger();
			_exit(0);
		}
		await_success(child);
	}
	done = true;
	join(loader);
	leave_landmark();
}
