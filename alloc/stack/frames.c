#include "alloc/stack/frames.h"

#include "alloc/base/lock.h"
#include "alloc/base/pages.h"

/* A new module's path takes 4 KiB, which a host's thread or coroutine may not have to spare. */
#define SIDE_STACK_BYTES (32 << 10)
#define STALE_EPOCH 0

uint32_t hw_frames_epoch = 1;
struct hw_frame **hw_frames_buckets;
struct hw_frame hw_frames_none = { .usual_caller = &hw_frames_none };

static const struct hw_pool_shape shape = { .unit_bytes = sizeof(struct hw_frame),
					    .chunk_shift = 11 };
static struct hw_unit_pool pool;
static uint32_t changes_under_way;
static __thread uint32_t own_changes;
static __thread bool holds_lock_for_fork;

/* The lock guards all of this. */
static hw_lock_t lock;
static struct {

	char *stack;
	uintptr_t key;
	struct dl_find_object object;
	struct hw_frame *frame;
	/* The last module found, which holds until the epoch moves. */
	const struct link_map *map;
	struct hw_module *module;
	uint32_t module_epoch;
} lesson;

bool hw_frames_init(void)
{
	hw_modules_init();
	hw_frames_buckets = hw_pages_take(sizeof(void *) << HW_FRAME_BUCKET_BITS);
	lesson.stack = hw_pages_take(SIDE_STACK_BYTES);
	return hw_frames_buckets && lesson.stack;
}

struct hw_frame *hw_frames_at(uint32_t id)
{
	return hw_pool_at(&pool, shape, id);
}

struct hw_frame *hw_frames_add(void)
{
	uint32_t id = hw_pool_take(&pool, shape, 1);

	if (!id)
		return NULL;
	hw_frames_at(id)->id = id;
	return hw_frames_at(id);
}

static uintptr_t return_address_of(uintptr_t key)
{
	return key & HW_KEY_INTERRUPTED ? (key & ~HW_KEY_INTERRUPTED) + 1 : key;
}

static struct hw_frame *find_or_add(uintptr_t key, struct hw_module *module)
{
	struct hw_frame **bucket = hw_frames_bucket(key), *frame;

	for (frame = *bucket; frame; frame = frame->next)
		if (frame->key == key && frame->module == module)
			return frame;

	frame = hw_frames_add();
	if (!frame)
		return NULL;
	*frame = (struct hw_frame){
		.key = key,
		.usual_caller = &hw_frames_none,
		.id = module->ours ? 0 : frame->id,
		.next = *bucket,
		.module = module,
	};
	HW_STORE(*bucket, frame);
	return frame;
}

static void learn_on_side_stack(void)
{
	uint32_t epoch = HW_LOAD(hw_frames_epoch);

	if (HW_LOAD(changes_under_way) > 0)
		epoch = STALE_EPOCH;
	if (epoch == STALE_EPOCH || epoch != lesson.module_epoch ||
	    lesson.map != lesson.object.dlfo_link_map) {
		lesson.module = hw_modules_intern(&lesson.object);
		lesson.map = lesson.object.dlfo_link_map;
		lesson.module_epoch = epoch;
	}
	lesson.frame = lesson.module ? find_or_add(lesson.key, lesson.module) : NULL;
	if (!lesson.frame)
		return;
	if (lesson.frame->rule.kind == HW_RULE_UNKNOWN)
		lesson.frame->rule =
			hw_rules_learn(return_address_of(lesson.key), lesson.object.dlfo_eh_frame,
				       lesson.module->tables);
	/* Go's code has no such tables, and always keeps frame pointers. */
	if (lesson.frame->rule.kind == HW_RULE_END && lesson.module->is_go)
		lesson.frame->rule.kind = HW_RULE_CHAIN;
	HW_STORE(lesson.frame->epoch, epoch);
}

bool hw_frames_lock(sigset_t *before)
{
	sigset_t all;

	/* No handler may run on the side stack, or be suspended holding the lock. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, before);
	if (holds_lock_for_fork || hw_lock(&lock))
		return true;
	pthread_sigmask(SIG_SETMASK, before, NULL);
	return false;
}

void hw_frames_unlock(const sigset_t *before)
{
	if (!holds_lock_for_fork)
		hw_unlock(&lock);
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

struct hw_frame *hw_frames_learn(uintptr_t key)
{
	struct dl_find_object object;
	sigset_t before;

	if (_dl_find_object(hw_pointer(return_address_of(key) - 1), &object) != 0 ||
	    !hw_frames_lock(&before))
		return NULL;
	lesson.key = key;
	lesson.object = object;
	hw_call_on_stack(learn_on_side_stack, lesson.stack + SIDE_STACK_BYTES);

	struct hw_frame *frame = lesson.frame;
	hw_frames_unlock(&before);
	return frame;
}

void hw_frames_change_begin(void)
{
	own_changes++;
	HW_ADD(changes_under_way, 1);
	HW_ADD(hw_frames_epoch, 2);
}

void hw_frames_change_end(void)
{
	HW_ADD(hw_frames_epoch, 2);
	HW_ADD(changes_under_way, UINT32_MAX);
	own_changes--;
}

void hw_frames_before_fork(void)
{
	holds_lock_for_fork = hw_lock(&lock);
}

void hw_frames_after_fork(bool in_child)
{
	if (in_child)
		changes_under_way = own_changes;
	if (holds_lock_for_fork)
		hw_unlock(&lock);
	holds_lock_for_fork = false;
}
