#include "tools/recorder/store.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stats/format/head.h"
#include "stats/format/settings.h"
#include "stats/format/wire.h"
#include "tools/recorder/keeping.h"

#define OPEN_FLAGS (O_RDWR | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
#define CLAIM_TRIES 8

int hw_store_open(struct hw_store *store, const struct hw_charter *charter, uint64_t most_bytes)
{
	char directory[PATH_MAX];
	const char *name = basename(charter->pattern);

	*store = (struct hw_store){ .names_program = charter->names_program,
				    .most_bytes = most_bytes,
				    .launchers_file = -1 };
	snprintf(directory, sizeof directory, "%.*s", (int)(name - charter->pattern),
		 charter->pattern);
	hw_output_expand(store->path, directory, charter->founder_pid);
	if (snprintf(store->pattern, sizeof store->pattern, "%s", name) > NAME_MAX)
		store->directory = -ENAMETOOLONG;
	else if ((store->directory = open(store->path, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
		store->directory = -errno;
	return store->directory < 0 ? store->directory : 0;
}

int hw_store_name(const struct hw_store *store, const char *program, int pid, bool with_pid,
		  char name[NAME_MAX + 1])
{
	char whole[PATH_MAX];

	if (store->names_program)
		snprintf(whole, sizeof whole, "heapwhy.%s.%d.hw", program, pid);
	else if (hw_output_expand(whole, store->pattern, pid) == 0 && with_pid)
		sprintf(whole + strlen(whole), ".%d", pid);
	return snprintf(name, NAME_MAX + 1, "%s", whole) > NAME_MAX ? -ENAMETOOLONG : 0;
}

uint64_t hw_store_key(const struct hw_store *store, const char *name)
{
	return (uint64_t)hw_wire_checksum((const uint8_t *)store->pattern, strlen(store->pattern))
		       << 32 |
	       hw_wire_checksum((const uint8_t *)name, strlen(name));
}

/* False only if another process holds it. A file system without locks is no reason to stop. */
static bool lock(int file)
{
	struct flock whole = { .l_type = F_WRLCK };

	return fcntl(file, F_OFD_SETLK, &whole) == 0 ||
	       (errno != EAGAIN && errno != EACCES && !hw_head_is_locked(file));
}

int hw_store_create(const struct hw_store *store, const char *name)
{
	int file = openat(store->directory, name, OPEN_FLAGS | O_CREAT | O_EXCL, 0600);

	if (file < 0)
		return -errno;
	lock(file);
	return file;
}

static bool is_named(const struct hw_store *store, const char *name, const struct stat *opened)
{
	struct stat named;

	return S_ISREG(opened->st_mode) &&
	       fstatat(store->directory, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
	       named.st_ino == opened->st_ino;
}

/* Returns -EAGAIN to be called again. After a first try, an empty file is one that we made. */
static int try_claim(struct hw_store *store, const char *name, bool is_first)
{
	uint64_t facts[HW_FACTS];
	struct stat status;

	if (fstatat(store->directory, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	    !S_ISREG(status.st_mode))
		return S_ISLNK(status.st_mode) ? -ELOOP : -ENODEV;

	int file = openat(store->directory, name, OPEN_FLAGS | O_CREAT, 0600), error;
	if (file < 0)
		return -errno;
	if (!lock(file)) {
		error = hw_head_stays_locked(file) || hw_head_stays_held(file) ? -EBUSY : -EAGAIN;
	} else if (fstat(file, &status) != 0 || !is_named(store, name, &status)) {
		error = -EAGAIN;
	} else if (status.st_size > 0) {
		error = hw_head_read_facts(file, facts)
				? hw_keeping_retire(store, name, file) ?: -EAGAIN
				: -EEXIST;
	} else if (status.st_nlink > 1 || (is_first && status.st_uid != geteuid())) {
		/* Another user's file, or one with a second name, could be a trap. */
		error = unlinkat(store->directory, name, 0) == 0 ? -EAGAIN : -errno;
	} else {
		fchmod(file, 0600);
		return file;
	}
	close(file);
	return error;
}

int hw_store_claim(struct hw_store *store, const char *name)
{
	int result = store->directory < 0 ? store->directory : -EAGAIN;

	for (int tries = 0; tries < CLAIM_TRIES && result == -EAGAIN; tries++)
		result = try_claim(store, name, tries == 0);
	return result;
}

void hw_store_hold(const struct hw_store *store, int pid, bool holds)
{
	if (store->launchers_file >= 0 && pid)
		fcntl(store->launchers_file, F_OFD_SETLK,
		      &(struct flock){
			      .l_type = holds ? F_RDLCK : F_UNLCK, .l_start = pid, .l_len = 1 });
}
