#include "tools/recorder/variables.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/channel.h"
#include "stats/format/wire.h"
#include "tools/recorder/kernel.h"

#define MOST_SEGMENTS 32
#define KNOWN_FILES 256

static uint64_t read_extra_bytes(int file)
{
	ElfW(Ehdr) header;
	ElfW(Phdr) segments[MOST_SEGMENTS];
	uint64_t bytes = 0;

	if (pread(file, &header, sizeof header, 0) != sizeof header ||
	    memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MOST_SEGMENTS ||
	    pread(file, segments, header.e_phnum * sizeof *segments, (off_t)header.e_phoff) !=
		    (ssize_t)(header.e_phnum * sizeof *segments))
		return 0;
	for (const ElfW(Phdr) *at = segments; at < segments + header.e_phnum; at++)
		if (at->p_type == PT_LOAD)
			bytes = roundup(at->p_vaddr + at->p_memsz, HW_PAGE_BYTES) -
				roundup(at->p_vaddr + at->p_filesz, HW_PAGE_BYTES);
	return bytes;
}

uint64_t hw_variables_extra_bytes(const char *path)
{
	/* A family shares its libraries, and a file that is replaced is still mapped as it was. */
	static struct {
		uint32_t hash;
		uint64_t bytes;
	} known[KNOWN_FILES];
	const char *deleted = strstr(path, " (deleted)");
	uint32_t hash = hw_wire_checksum((const uint8_t *)path,
					 deleted ? (size_t)(deleted - path) : strlen(path));
	char rooted[PATH_MAX];
	struct stat status;

	if (known[hash % KNOWN_FILES].hash == hash)
		return known[hash % KNOWN_FILES].bytes;

	snprintf(rooted, sizeof rooted, "%s%s", hw_kernel_root, path);
	/* To open a device may do something. */
	int file = stat(rooted, &status) == 0 && S_ISREG(status.st_mode)
			   ? open(rooted, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
			   : -1;
	known[hash % KNOWN_FILES].hash = hash;
	known[hash % KNOWN_FILES].bytes = file < 0 ? 0 : read_extra_bytes(file);
	if (file >= 0)
		close(file);
	return known[hash % KNOWN_FILES].bytes;
}
