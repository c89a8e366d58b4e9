#include "tools/commands/serve/catalogue.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tools/dictionary.h"
#include "tools/listing.h"
#include "tools/views/verdict.h"

/* However often it is scraped, a growing recording takes about a fifth of a core at most. */
#define REST_FACTOR 4
#define LONGEST_REST_SECONDS 60
#define MOST_REMEMBERED_WARNINGS 4096

static void write_summary(FILE *out, const struct hw_analysis *analysis)
{
	const struct hw_verdict *verdict = &analysis->family.head->verdict,
				*lead = &analysis->family.lead->verdict;
	static const char *const kept[] = { "ended", "rss_bytes", "verdict", "summary",
					    "processes" };
	json_t *whole = hw_json_verdict(analysis), *summary = json_object_get(whole, "process");

	for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
		json_object_set(summary, kept[i], json_object_get(whole, kept[i]));
	json_object_set_new(summary, "causes",
			    HW_JSON_ARRAY(i, lead->finding_count,
					  json_string(hw_cause_names[lead->findings[i].cause])));
	json_object_set_new(summary, "seconds", hw_json_real(verdict->end->seconds, 3));
	json_object_set_new(summary, "active", json_boolean(hw_metrics_is_active(&analysis->file)));
	json_object_set_new(summary, "growing", json_boolean(analysis->family.being_written));
	json_dumpf(summary, out, JSON_COMPACT);
	json_decref(whole);
}

/* Writes the metrics, which end with a zero, and then the summary. */
static const char *read_entry(FILE *out, void *item, void *context)
{
	static struct hw_analysis analysis;
	const struct hw_catalogue *catalogue = context;
	const struct hw_entry *entry = item;
	struct hw_query query = hw_entry_query(catalogue, entry);

	query.alone |= entry->is_member;
	if (hw_analysis_open(&analysis, &query, entry->path, HW_DEPTH_VERDICT)) {
		/* The limit is the family's, which fills faster than one member does. */
		if (entry->is_member)
			analysis.verdict.limit.seconds_left = -1;
		hw_metrics_measure(out, &analysis);
		write_summary(out, &analysis);
	}
	hw_analysis_close(&analysis);
	return analysis.problem;
}

static void warn_once(struct hw_catalogue *catalogue, const char *line)
{
	if (json_object_get(catalogue->warned, line))
		return;
	if (json_object_size(catalogue->warned) == MOST_REMEMBERED_WARNINGS)
		json_object_clear(catalogue->warned);
	json_object_set_new_nocheck(catalogue->warned, line, json_true());
	hw_warn("%s", line);
}

static void forget_reading(struct hw_entry *entry)
{
	free(entry->problem);
	free(entry->metrics);
	json_decref(entry->summary);
	entry->problem = entry->metrics = NULL;
	entry->summary = NULL;
}

/* One that a worker is reading is freed when that is done. */
static void drop(struct hw_entry *entry)
{
	entry->dropped = true;
	if (entry->busy)
		return;
	forget_reading(entry);
	free(entry->path);
	free(entry);
}

static void fail(struct hw_catalogue *catalogue, struct hw_entry *entry, const char *problem)
{
	forget_reading(entry);
	entry->problem = strstr(problem, entry->path)
				 ? hw_format("%s", problem)
				 : hw_format("cannot read %s: %s", entry->path, problem);
	/* One that is being written may have no snapshot yet. */
	if (!entry->was_locked)
		warn_once(catalogue, entry->problem);
}

static void take_entry(struct hw_outcome *outcome, void *item, void *context)
{
	struct hw_catalogue *catalogue = context;
	struct hw_entry *entry = item;

	entry->busy = false;
	if (entry->dropped)
		return drop(entry);
	if (outcome->problem)
		return fail(catalogue, entry, outcome->problem);
	for (const char *line; (line = hw_outcome_next_warning(outcome));)
		warn_once(catalogue, line);

	const char *summary = (const char *)memrchr(outcome->bytes, '\0', outcome->count) + 1;
	size_t size = (size_t)(summary - outcome->bytes);
	forget_reading(entry);
	entry->metrics = memcpy(hw_need(malloc(size)), outcome->bytes, size);
	entry->summary = hw_need(json_loadb(summary, outcome->count - size, 0, NULL));
	entry->rested_seconds =
		hw_steady_seconds() + fmin(REST_FACTOR * outcome->seconds, LONGEST_REST_SECONDS);
}

void hw_catalogue_begin(struct hw_catalogue *catalogue, const struct hw_query *query)
{
	catalogue->query = query;
	catalogue->warned = hw_need(json_object());
	catalogue->pool = (struct hw_pool){ .job = read_entry,
					    .take = take_entry,
					    .context = catalogue,
					    .limit_seconds = HW_JOB_LIMIT_SECONDS };
}

static int compare_times(struct timespec one, struct timespec other)
{
	return HW_ORDER(one.tv_sec, other.tv_sec) ?: HW_ORDER(one.tv_nsec, other.tv_nsec);
}

static void follow(struct hw_catalogue *catalogue, struct hw_entry *entry,
		   const struct hw_listed *file)
{
	const struct stat *now = &file->status, *then = &entry->status;

	if (entry->busy)
		return;
	if (hw_listed_problem(file)) {
		entry->status.st_ino = entry->was_locked = entry->stale = false;
		memset(entry->kin.facts, 0, sizeof entry->kin.facts);
		return fail(catalogue, entry, hw_listed_problem(file));
	}

	/* The change time moves with a write, and also when a file is made readable. */
	bool changed =
		now->st_size != then->st_size || compare_times(now->st_ctim, then->st_ctim) != 0;
	bool replaced = now->st_ino != then->st_ino;
	/* A process that is killed changes nothing in its file, but lets go of its lock. */
	bool locked =
		(changed || replaced || entry->was_locked) && hw_path_is_being_written(file->path);
	if (locked)
		entry->locks = HW_LOCKS_SHARED;
	else if (!entry->was_locked && then->st_ino &&
		 compare_times(now->st_mtim, then->st_mtim) > 0)
		entry->locks = HW_LOCKS_UNSHARED;
	/* With no lock to lose, it ends by falling silent. */
	bool may_have_ended = !locked && hw_entry_is_active(entry);
	if (replaced || locked != entry->was_locked || (changed && !locked && !may_have_ended))
		entry->rested_seconds = 0;
	else if (!changed && !may_have_ended)
		return;
	entry->status = *now;
	entry->was_locked = locked;
	entry->stale = true;
	hw_kin_read(&entry->kin);
}

/* Its earliest ancestor that is served from the same directory, or itself. */
static struct hw_entry *root_of(const struct hw_catalogue *catalogue, struct hw_entry *entry)
{
	struct hw_entry *parent = NULL;

	for (size_t i = 0, best = 0; i < catalogue->count && !catalogue->query->alone; i++)
		if (hw_kin_is_likelier(&entry->kin, &catalogue->entries[i]->kin, &best))
			parent = catalogue->entries[i];
	return parent ? root_of(catalogue, parent) : entry;
}

static void read_stale(struct hw_catalogue *catalogue)
{
	for (size_t i = 0; i < catalogue->count; i++) {
		struct hw_entry *entry = catalogue->entries[i], *root = root_of(catalogue, entry);

		entry->stale |= entry->is_member != (root != entry);
		entry->is_member = root != entry;
		/* A daemon's parent has ended, and so shows nothing of the locks. */
		root->locks = entry->locks == HW_LOCKS_UNSHARED ? entry->locks : root->locks;
		/* Not every member of a family need be served. */
		root->stale |= entry->stale ||
			       (!entry->busy &&
				json_array_size(json_object_get(entry->summary, "processes")) > 1 &&
				json_is_true(json_object_get(entry->summary, "growing")));
	}
	for (size_t i = 0; i < catalogue->count; i++) {
		struct hw_entry *entry = catalogue->entries[i];

		if (!entry->stale || entry->busy || hw_steady_seconds() < entry->rested_seconds)
			continue;
		entry->stale = false;
		entry->busy = true;
		hw_pool_add(&catalogue->pool, entry);
	}
}

static struct hw_entry *entry_new(const char *path)
{
	struct hw_entry *entry = hw_need(calloc(1, sizeof *entry));

	sprintf(entry->id, "%016" PRIx64, hw_text_hash(path));
	entry->kin.path = entry->path = hw_format("%s", path);
	return entry;
}

static int compare_newest_first(const void *one, const void *other)
{
	return compare_times(((const struct hw_listed *)other)->status.st_mtim,
			     ((const struct hw_listed *)one)->status.st_mtim)
		       ?: hw_listed_order(one, other);
}

/* Moves those to serve to the front, in order of path, and returns how many they are. */
static size_t choose(struct hw_catalogue *catalogue, struct hw_listing *listing)
{
	catalogue->omitted_count =
		listing->count > catalogue->most ? listing->count - catalogue->most : 0;
	if (catalogue->omitted_count > 0) {
		qsort(listing->files, listing->count, sizeof *listing->files, compare_newest_first);
		qsort(listing->files, catalogue->most, sizeof *listing->files, hw_listed_order);
	}
	return listing->count - catalogue->omitted_count;
}

void hw_catalogue_refresh(struct hw_catalogue *catalogue)
{
	struct hw_listing listing =
		hw_list_recordings(catalogue->query->paths, catalogue->query->path_count);
	size_t chosen = choose(catalogue, &listing), count = 0, next = 0;
	struct hw_entry **old = catalogue->entries,
			**entries = hw_need(calloc(chosen + 1, sizeof(void *)));

	for (const struct hw_listed *file = listing.files; file < listing.files + chosen; file++) {
		if (file->error == ENOENT)
			continue;
		while (next < catalogue->count && strcmp(old[next]->path, file->path) < 0)
			drop(old[next++]);

		bool known = next < catalogue->count && strcmp(old[next]->path, file->path) == 0;
		entries[count] = known ? old[next++] : entry_new(file->path);
		follow(catalogue, entries[count++], file);
	}
	while (next < catalogue->count)
		drop(old[next++]);
	free(old);
	catalogue->entries = entries;
	catalogue->count = count;
	hw_listing_free(&listing);
	read_stale(catalogue);
}
