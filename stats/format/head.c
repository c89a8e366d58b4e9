#include "stats/format/head.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "stats/format/clock.h"
#include "stats/format/process.h"
#include "stats/format/wire.h"

#define NAP_NS HW_MS
#define MOST_NAPS 2000

bool hw_head_read_facts(int file, uint64_t facts[HW_FACTS])
{
	uint8_t bytes[1024];
	ssize_t count = pread(file, bytes, sizeof bytes, 0);
	struct hw_record record;
	struct hw_row row;

	memset(facts, 0, HW_FACTS * sizeof *facts);
	if (count < 0 || !hw_wire_version(bytes, (size_t)count))
		return false;

	struct hw_cursor input = { .at = bytes + HW_FILE_HEADER_BYTES, .end = bytes + count };
	if (hw_wire_next(&input, &record) != 0 || record.kind != HW_RECORD_ROWS ||
	    hw_cursor_number(&record.payload) != HW_TABLE_FACTS)
		return true;
	for (uint64_t columns = hw_cursor_number(&record.payload);
	     hw_cursor_row(&record.payload, columns, &row);)
		if (row.id < HW_FACTS)
			facts[row.id] = row.values[0];
	return true;
}

int hw_head_read_end(int file)
{
	uint8_t bytes[HW_RECORD_HEADER_BYTES + 1];
	struct hw_cursor input = { .at = bytes, .end = bytes + sizeof bytes };
	struct hw_record record;
	struct stat status;

	return fstat(file, &status) == 0 &&
			       pread(file, bytes, sizeof bytes,
				     status.st_size - (off_t)sizeof bytes) == sizeof bytes &&
			       hw_wire_next(&input, &record) == 0 && record.kind == HW_RECORD_END
		       ? *record.payload.at
		       : -1;
}

bool hw_head_is_locked(int file)
{
	struct flock lock = { .l_type = F_RDLCK };
	uint64_t facts[HW_FACTS];

	if (fcntl(file, F_OFD_GETLK, &lock) == 0)
		return lock.l_type != F_UNLCK;
	/* gVisor has no such locks, so the process's life must stand for one. */
	if (errno != EINVAL || !hw_head_read_facts(file, facts) || hw_head_read_end(file) >= 0)
		return false;

	struct hw_process process = hw_process_of((int)facts[HW_FACT_PID]);
	return process.is_alive && process.start_ticks == facts[HW_FACT_START_TICKS];
}

bool hw_head_stays_locked(int file)
{
	uint64_t facts[HW_FACTS];

	if (!hw_head_is_locked(file))
		return false;
	if (!hw_head_read_facts(file, facts) || facts[HW_FACT_FOLDED] ||
	    facts[HW_FACT_PID_NAMESPACE] != hw_pid_namespace() ||
	    hw_process_of((int)facts[HW_FACT_PID]).is_alive)
		return true;
	for (int naps = 0; naps < MOST_NAPS && hw_head_is_locked(file); naps++)
		nanosleep(&(struct timespec){ 0, NAP_NS }, NULL);
	return hw_head_is_locked(file);
}

int hw_head_holder(int file)
{
	struct flock lock = { .l_type = F_WRLCK };

	return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK ? (int)lock.l_start
									      : 0;
}

bool hw_head_stays_held(int file)
{
	uint64_t facts[HW_FACTS];

	hw_head_read_facts(file, facts);
	for (int naps = 0, pid; (pid = hw_head_holder(file)); naps++) {
		if (naps == MOST_NAPS || facts[HW_FACT_PID_NAMESPACE] != hw_pid_namespace() ||
		    hw_process_of(pid).is_alive)
			return true;
		nanosleep(&(struct timespec){ 0, NAP_NS }, NULL);
	}
	return false;
}

bool hw_head_is_remote(int file)
{
	/* Linux's headers lack three of them before 5.17. */
	const long nfs = 0x6969, fuse = 0x65735546, cifs = 0xff534d42, smb2 = 0xfe534d42;
	struct statfs system;

	return fstatfs(file, &system) == 0 && (system.f_type == nfs || system.f_type == fuse ||
					       system.f_type == cifs || system.f_type == smb2);
}
