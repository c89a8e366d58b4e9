#include "alloc/scan/glibc.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/param.h>

#include "alloc/backend/backend.h"
#include "alloc/scan/halt.h"

#define MOST_OBJECTS 256
#define MOST_CONTROL_WORDS 512
/* The first three words of a control block: itself, its table of variables, and itself again. */
#define HEADER_WORDS 3

static struct hw_thread_variables objects[MOST_OBJECTS];
static size_t object_count, deepest_bytes;

/* From the descriptions that glibc exports for debuggers. Zeros if it has none. */
static struct {
	size_t control_bytes, tid_offset, list_offset;
	uintptr_t used_list, supplied_list, cached_list;
} glibc;

static int note_variables(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size, (void)unused;
	for (const Elf64_Phdr *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		size_t depth =
			(uintptr_t)__builtin_thread_pointer() - (uintptr_t)object->dlpi_tls_data;
		uintptr_t inside = (uintptr_t)object->dlpi_phdr;

		/* One that an earlier constructor loaded may have its variables in the heap. */
		if (segment->p_type != PT_TLS || object_count == MOST_OBJECTS ||
		    depth > deepest_bytes + segment->p_memsz + segment->p_align + HW_PAGE_BYTES)
			continue;
		objects[object_count++] = (struct hw_thread_variables){
			.depth_bytes = depth,
			.bytes = segment->p_memsz,
			.object = inside,
			.ignored = (uintptr_t)&hw_thread - (uintptr_t)object->dlpi_tls_data <
					   segment->p_memsz ||
				   (hw_backend_has_code_at(inside) && *object->dlpi_name),
		};
		deepest_bytes = MAX(deepest_bytes, depth);
	}
	return 0;
}

void hw_glibc_inspect(void)
{
	/* A field is described by its bits, its count and its offset. */
	const uint32_t *bytes = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread"),
		       *tid = dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid"),
		       *list = dlsym(RTLD_DEFAULT, "_thread_db_pthread_list"),
		       *used = dlsym(RTLD_DEFAULT, "_thread_db_rtld_global__dl_stack_used"),
		       *user = dlsym(RTLD_DEFAULT, "_thread_db_rtld_global__dl_stack_user");
	const uintptr_t *loader = dlsym(RTLD_DEFAULT, "__nptl_rtld_global");

	dl_iterate_phdr(note_variables, NULL);
	if (!bytes || !tid || !list || !used || !user || !loader) {
		dlerror();
		return;
	}
	glibc.control_bytes = MIN(*bytes, MOST_CONTROL_WORDS * sizeof(uintptr_t));
	glibc.tid_offset = tid[2];
	glibc.list_offset = list[2];
	glibc.used_list = *loader + used[2];
	glibc.supplied_list = *loader + user[2];
	/* It has no description, and follows the list of stacks that the program supplied. */
	glibc.cached_list = *loader + user[2] + 2 * sizeof(uintptr_t);
}

const struct hw_thread_variables *hw_glibc_variables_at(size_t depth_bytes)
{
	for (size_t i = 0; i < object_count; i++)
		if (objects[i].depth_bytes - depth_bytes < objects[i].bytes)
			return &objects[i];
	return NULL;
}

struct hw_range hw_glibc_storage(uintptr_t thread_pointer)
{
	return (struct hw_range){ .start = thread_pointer -
					   roundup(deepest_bytes, sizeof(uintptr_t)),
				  .end = thread_pointer + glibc.control_bytes };
}

/* The control block is at the top of the stack, and has the stack's start and size side by side. */
struct hw_range hw_glibc_stack(const struct hw_work *work, uintptr_t thread_pointer)
{
	uintptr_t words[MOST_CONTROL_WORDS], top = thread_pointer + glibc.control_bytes;

	if (!hw_work_read(work, thread_pointer, words, glibc.control_bytes))
		return (struct hw_range){ 0 };
	for (size_t i = glibc.control_bytes / sizeof *words; i-- > 1;) {
		uintptr_t start = words[i - 1], bytes = words[i];

		if (start && start < thread_pointer && bytes < start &&
		    start + bytes - top < HW_PAGE_BYTES)
			return (struct hw_range){ .start = start, .end = start + bytes };
	}
	return (struct hw_range){ 0 };
}

struct walk {
	uintptr_t head, link, control;
	size_t count;
	int tid;
};

static struct walk walk_of(uintptr_t head)
{
	return (struct walk){ .head = head, .link = head };
}

static bool next_thread(const struct hw_work *work, struct walk *walk)
{
	uintptr_t header[HEADER_WORDS];

	if (!walk->head || walk->count++ == HW_MOST_THREADS ||
	    !hw_work_read(work, walk->link, &walk->link, sizeof walk->link) ||
	    walk->link == walk->head)
		return false;
	walk->control = walk->link - glibc.list_offset;
	return hw_work_read(work, walk->control, header, sizeof header) &&
	       header[0] == walk->control && header[2] == walk->control &&
	       hw_work_read(work, walk->control + glibc.tid_offset, &walk->tid, sizeof walk->tid);
}

void hw_glibc_visit_running(const struct hw_work *work, hw_running_visitor *visit, void *context)
{
	/* The main thread's stack counts as one that the program supplied. */
	const uintptr_t heads[] = { glibc.supplied_list, glibc.used_list };

	for (size_t i = 0; i < sizeof heads / sizeof *heads; i++)
		for (struct walk walk = walk_of(heads[i]); next_thread(work, &walk);)
			if (walk.tid > 0)
				visit(context, walk.control, walk.tid);
}

void hw_glibc_visit_ended(const struct hw_work *work, hw_ended_visitor *visit, void *context)
{
	/* One that awaits a join has its result there, and one about to start has its argument. */
	for (struct walk walk = walk_of(glibc.used_list); next_thread(work, &walk);)
		if (walk.tid <= 0)
			visit(context, walk.control, glibc.control_bytes);
	for (struct walk walk = walk_of(glibc.cached_list); next_thread(work, &walk);)
		if (walk.tid <= 0)
			visit(context, walk.control, HEADER_WORDS * sizeof(uintptr_t));
}
