#include "tools/target/standin.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "stats/format/channel.h"
#include "tools/cli.h"
#include "tools/commands/run/executable.h"

static enum hw_bypass describe_foreign(const struct hw_target *target)
{
	char path[48];

	sprintf(path, "%s/exe", target->directory);
	return hw_executable_bypass(path) ?: HW_BYPASS_NOT_LOADED;
}

static enum hw_bypass describe(struct hw_channel *channel, const struct hw_target *target)
{
	const struct hw_linkage *linkage = &target->linkage;

	if (target->refusal)
		return HW_BYPASS_FORBIDDEN;
	if (hw_target_is_go(target)) {
		strcpy(channel->allocator_name, HW_GO_ALLOCATOR);
		return HW_BYPASS_OWN_MALLOC;
	}
	if (!linkage->libc || !linkage->allocator)
		return describe_foreign(target);
	if (!*linkage->allocator->name)
		return HW_BYPASS_OWN_MALLOC;

	const char *name = linkage->allocator->name;
	if (linkage->allocator == linkage->libc) {
		channel->facts[HW_FACT_ALLOCATOR] = HW_ALLOCATOR_GLIBC;
		channel->allocator_data = linkage->libc->dynamic;
	} else {
		name = strncmp(name, "libheapwhy", 10) == 0 ? "libjemalloc" : name;
		name += strncmp(name, "lib", 3) == 0 ? 3 : 0;
		snprintf(channel->allocator_name, sizeof channel->allocator_name, "%.*s",
			 (int)strcspn(name, "._-"), name);
	}
	return HW_BYPASS_NONE;
}

int hw_standin_make(const struct hw_target *target, enum hw_bypass bypass)
{
	static struct hw_channel channel;
	const struct hw_linkage *linkage = &target->linkage;
	int file = memfd_create(HW_CHANNEL_NAME, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	channel = (struct hw_channel){
		.facts = { [HW_FACT_ARRIVAL] = HW_WATCHED,
			   [HW_FACT_ALLOCATOR] = HW_ALLOCATOR_PLAIN,
			   [HW_FACT_PAGE_BYTES] = HW_PAGE_BYTES },
		/* Each is written once, as the process starts. */
		.canary = linkage->loader ? linkage->loader->dynamic : linkage->arguments,
	};

	enum hw_bypass found = describe(&channel, target);
	channel.facts[HW_FACT_BYPASSED] = bypass == HW_BYPASS_SETUID || !found ? bypass : found;
	channel.origin_ns = hw_now_ns();
	if (write(file, &channel, sizeof channel) != sizeof channel ||
	    fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
		hw_die("cannot watch process %d: %s", target->pid, strerror(errno));
	return file;
}
