/*
 * unprepared SHAPE [COUNT [SECONDS]]: a service that knows nothing of heapwhy. It makes its heap,
 * creates the file "ready", and serves until it is killed. SIGUSR1 has it write glibc's own figures
 * to "truth.json", and trim.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdio>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tests/product/hosts/host.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
static volatile sig_atomic_t is_asked;
static void *blocks[10000000];
static size_t count = 300000;
static std::vector<std::string *> audit_log;

static size_t draw(size_t most)
{
	static thread_local std::minstd_rand random(1); // NOLINT(cert-msc51-cpp,cert-msc32-c)

	return random() % most;
}

static inline __attribute__((always_inline)) void *drawn(size_t most)
{
	size_t bytes = 16 + draw(most);

	return FILLED(bytes);
}

static long anonymous_bytes()
{
	long resident = 0, shared = 0;
	FILE *file = fopen("/proc/self/statm", "r");

	if (fscanf(file, "%*s %ld %ld", &resident, &shared) != 2) // NOLINT(cert-err34-c)
		abort();
	fclose(file);
	return (resident - shared) * 4096;
}

static void tell_truth()
{
	struct mallinfo2 heap = mallinfo2();
	long before = anonymous_bytes();

	malloc_trim(0);

	FILE *file = fopen("truth.tmp", "w");
	fprintf(file, "{\"in_use\": %zu, \"trimmed\": %ld}\n", heap.uordblks + heap.hblkhd,
		before - anonymous_bytes());
	fclose(file);
	rename("truth.tmp", "truth.json");
}

static APART void serve_request()
{
	void *parts[8];

	for (void *&part : parts)
		part = drawn(3000);
	for (void *part : parts)
		free(part);
}

static void load()
{
	for (size_t i = 0; i < count; i++)
		blocks[i] = drawn(170);
}

static APART void audit_request()
{
	audit_log.push_back(new std::string(1000, 'a')); // the leaking line
}

static void leak()
{
	for (int i = 0; i < 6; i++)
		audit_request();
}

/* A full cache, whose every entry is in time replaced by a new one. */
static APART void replace_entry()
{
	static size_t next;

	for (int i = 0; i < 10; i++, next = (next + 1) % 100000) {
		free(blocks[next]);
		blocks[next] = FILLED(600);
	}
}

static void fill_cache()
{
	for (int i = 0; i < 10000; i++)
		replace_entry();
}

static void replace_and_leak()
{
	replace_entry();
	leak();
}

/* A queue, of which a third is consumed. It starts long, so the older blocks last a while. */
static APART void enqueue()
{
	static size_t first, past;

	while (past < 100000 + 3 * first && past < std::size(blocks))
		blocks[past++] = FILLED(600);
	for (int i = 0; i < 5 && first < past; i++)
		free(blocks[first++]);
}

/* From when there is a file "purge", it replaces a part of the cache, and then drops most of it. */
static void replace_then_purge()
{
	static int ticks;

	if (access("purge", F_OK) != 0 || ticks > 1000)
		return;
	if (++ticks <= 1000)
		return replace_entry();
	for (size_t i = 0; i < 100000; i++)
		if (i % 10)
			free(blocks[i]);
}

static void free_most(size_t kept_one_in)
{
	for (size_t i = 0; i < count; i++)
		blocks[i] = FILLED(300);
	for (size_t i = 0; i + 1 < count; i++)
		if (i % kept_one_in)
			free(blocks[i]);
}

/* Blocks of every size in several arenas, full of numbers that look like headers. */
static void load_awkwardly()
{
	for (int arena = 0; arena < 3; arena++)
		std::thread([] {
			size_t made = 0;

			mallopt(M_MMAP_THRESHOLD, 8 << 20);
			for (size_t bytes = 0; bytes < count * 500; made++) {
				size_t words =
					2 + draw(made % 2000 ? made % 50 ? 40 : 4000 : 200000);
				auto *block =
					static_cast<size_t *>(blocks[made] = malloc(8 * words));

				for (size_t i = 0; i < words; i++)
					block[i] = draw(5000) * 16 + 1;
				bytes += 8 * words;
			}
			for (size_t i = 0; i + 1 < made; i++)
				if (i / 3000 % 3 == 0 || draw(3) == 0)
					free(blocks[i]);
		}).join();
}

/* The kernel joins a large block to the program's own mappings on both sides of it. */
static void bury_block()
{
	for (int side = 0; side < 2; side++) {
		memset(mmap(nullptr, 20 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0),
		       1, 20 * MIB);
		blocks[0] = blocks[0] ?: FILLED(30 * MIB);
	}
}

static void take_by_sbrk(size_t bytes)
{
	memset(sbrk(static_cast<intptr_t>(bytes)), 1, bytes);
}

/* With room to spare at its top, the heap does not go on beyond it. */
static void sbrk_above()
{
	mallopt(M_TOP_PAD, 64 * MIB);
	load();
	take_by_sbrk(60 * MIB);
}

static void sbrk_between()
{
	for (size_t i = 0; i < 1000; i++) {
		take_by_sbrk(60 * MIB / 1000 & -4096);
		blocks[i] = FILLED(20000);
	}
}

static void corrupt()
{
	load();
	for (size_t i = 1000; i < count; i += count / 20) {
		auto *header = static_cast<volatile size_t *>(blocks[i]) - 1;

		*header = i % 3 == 0 ? 0 : i % 3 == 1 ? SIZE_MAX : 0x1000001;
	}
}

/* As a thread is when it is preempted in malloc: the top has moved, and has no size yet. */
static void stop_halfway()
{
	load();

	auto *block = static_cast<char *>(FILLED(100000));
	*reinterpret_cast<volatile size_t *>(block + malloc_usable_size(block)) = 0;
	close(creat("ready", 0600));
	pause();
}

static void shuffle()
{
	load();
	for (int i = 0; i < 2; i++)
		std::thread([] {
			for (std::vector<void *> own(50000);;) {
				void *&block = own[draw(own.size())];

				free(block);
				block = drawn(2000);
				if (draw(200) == 0)
					usleep(100);
			}
		}).detach();
}

/* It calls `work` in ./plugin.so, from when there is such a file. */
static void use_plugin()
{
	static void *plugin;

	plugin = plugin ? plugin : dlopen("./plugin.so", RTLD_NOW);
	if (plugin)
		reinterpret_cast<void (*)()>(dlsym(plugin, "work"))();
}

/* Any call kills it but its own sleep, `also`, and those that the manual says an attach needs. */
static void confine(unsigned also)
{
	const unsigned allowed[] = { also,
				     SYS_clock_nanosleep,
				     SYS_brk,
				     SYS_clock_gettime,
				     SYS_close,
				     SYS_fcntl,
				     SYS_fstat,
				     SYS_ftruncate,
				     SYS_futex,
				     SYS_getcwd,
				     SYS_getpid,
				     SYS_madvise,
				     SYS_mmap,
				     SYS_mprotect,
				     SYS_mremap,
				     SYS_munmap,
				     SYS_newfstatat,
				     SYS_openat,
				     SYS_pread64,
				     SYS_prlimit64,
				     SYS_pwrite64,
				     SYS_read,
#ifdef SYS_readlink
				     SYS_readlink,
#else
				     SYS_readlinkat,
				     SYS_rt_sigreturn,
#endif
				     SYS_restart_syscall,
				     SYS_rt_sigprocmask };
	std::vector<sock_filter> steps = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0) };

	for (unsigned call : allowed) {
		steps.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
		steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
	}
	steps.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));

	const sock_fprog program = { static_cast<unsigned short>(steps.size()), steps.data() };
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
		abort();
}

static void nothing()
{
}

// NOLINTBEGIN(cert-err58-cpp)
static const struct {
	const char *name;
	void (*begin)(), (*tick)();
} shapes[] = {
	{ "healthy", load, nothing },
	{ "leak", load, leak },
	{ "replacing", fill_cache, replace_entry },
	{ "replacing-leak", fill_cache, replace_and_leak },
	{ "backlog", enqueue, enqueue },
	{ "purging", fill_cache, replace_then_purge },
	{ "fragmented", [] { free_most(10); }, nothing },
	{ "trimmable", [] { free_most(SIZE_MAX); }, nothing },
	{ "awkward", load_awkwardly, nothing },
	{ "buried", bury_block, nothing },
	{ "sbrk-above", sbrk_above, nothing },
	{ "sbrk-between", sbrk_between, nothing },
	{ "corrupt", corrupt, nothing },
	{ "halfway", stop_halfway, nothing },
	{ "shuffled", shuffle, nothing },
	{ "plugin", load, use_plugin },
	{ "confined", [] { confine(SYS_memfd_create); }, leak },
	{ "confined-closely", [] { confine(SYS_read); }, leak },
};
// NOLINTEND(cert-err58-cpp)

int main(int argc, char **argv)
{
	count = argc > 2 ? strtoul(argv[2], nullptr, 10) : count;
	signal(SIGUSR1, [](int) { is_asked = 1; });
	audit_log.reserve(1000000);
	for (const auto &shape : shapes) {
		if (strcmp(shape.name, argv[1]) != 0)
			continue;
		alarm(argc > 3 ? static_cast<unsigned>(strtoul(argv[3], nullptr, 10)) : 120);
		shape.begin();
		fclose(fopen("ready", "w"));
		for (;; usleep(1000)) {
			if (is_asked)
				tell_truth();
			is_asked = 0;
			serve_request();
			shape.tick();
		}
	}
	return 2;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
