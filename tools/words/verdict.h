/* tools/words/verdict.h: a verdict's sentences. Every number in one is a field of the verdict. */
#pragma once
#include "stats/verdict/family.h"
#include "tools/words/words.h"

struct hw_telling {
	char summary[2 * HW_LINE_BYTES];
	struct hw_lines evidence, advice;

	const struct hw_profile *profile;
	const struct hw_verdict *verdict;
	const struct hw_finding *finding; /* NULL for a verdict that has none */
	struct hw_name culprit;           /* its first site, or words that do without one */
};

void hw_tell_finding(struct hw_telling *telling, const struct hw_profile *profile,
		     const struct hw_verdict *verdict, const struct hw_finding *finding);
/* The verdict as a whole: its first finding, or why it has none, after any death. */
void hw_tell_verdict(struct hw_telling *telling, const struct hw_profile *profile,
		     const struct hw_verdict *verdict);
struct hw_sentence hw_verdict_summary(const struct hw_profile *profile,
				      const struct hw_verdict *verdict);
void hw_tell_notes(struct hw_lines *notes, const struct hw_profile *profile,
		   const struct hw_verdict *verdict);

/* Says whose the verdict is, and who shares it. The members are ranked. */
void hw_tell_family(struct hw_telling *telling, const struct hw_family_member *members,
		    size_t count);
void hw_note_family(struct hw_lines *notes, const struct hw_family_member *members, size_t count,
		    size_t left_out, const char *former_path);

/* Adds to the summary. */
void hw_sum_up(struct hw_telling *telling, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* So that a summary does not give all of a finding to its first site. */
static inline bool hw_has_other_sites(const struct hw_finding *finding)
{
	return finding->site_count > 1 && finding->sites->weight < 0.9 * finding->bytes;
}

static inline bool hw_is_spread(const struct hw_finding *finding)
{
	return finding->site_count > 2 && finding->sites->weight < finding->bytes / 2 &&
	       !(finding->cause == HW_LEAK && finding->live.refiller == HW_REFILLER_SECOND);
}

/* "0 ms ago" is now. */
struct hw_words hw_ago_in_words(const struct hw_verdict *verdict, double seconds);

/* By cause. */
void hw_tell_leak(struct hw_telling *telling);
void hw_tell_cache(struct hw_telling *telling);
void hw_tell_workload(struct hw_telling *telling);
void hw_tell_fragmentation(struct hw_telling *telling);
void hw_tell_allocator(struct hw_telling *telling);
void hw_tell_non_heap(struct hw_telling *telling);
void hw_tell_churn(struct hw_telling *telling);

/* Begins the summary, if the process was killed. */
void hw_tell_death(struct hw_telling *telling);

struct hw_bypass_words {
	const char *reason, *advice;
};

/* Why the program's allocations could not be seen. */
const struct hw_bypass_words *hw_bypass_in_words(const struct hw_recording *recording);

/* For a process that was only watched: what stands for a site, and what is said in the end. */
#define HW_WHOLE_PROGRAM "the program"
struct hw_name hw_watched_culprit(const struct hw_profile *profile,
				  const struct hw_verdict *verdict,
				  const struct hw_finding *finding);
void hw_tell_watched(struct hw_telling *telling);
/* What a watch or an attach could not see. */
void hw_note_late(struct hw_lines *notes, const struct hw_profile *profile);
/* For fragmentation that has no site. */
struct hw_sentence hw_survivors_advice(const struct hw_profile *profile);

/* What a scan says of the leak. Returns whether some of it may be a cache, a queue or a buffer. */
bool hw_tell_retention(struct hw_telling *telling);
/* Losses that make no leak are still mistakes. */
void hw_tell_small_loss(struct hw_telling *telling);
/* Threads that were never joined, and growth in the container that may be another's doing. */
void hw_note_non_heap(struct hw_lines *notes, const struct hw_profile *profile,
		      const struct hw_verdict *verdict);

/* Replaces the advice for C, where the finding's site is a script's or an interpreter's. */
void hw_tell_runtime(struct hw_telling *telling);
/* Adds the next step for memory that a runtime took for itself. */
void hw_advise_on_runtime(struct hw_telling *telling, enum hw_runtime runtime);

/* All are NULL for HW_NO_RUNTIME. */
extern const struct hw_runtime_words {
	const char *name, *advice;
	const char *holders;    /* of its objects, where its lines are recorded */
	const char *collecting; /* where its garbage counts as live data */
} hw_runtime_words[HW_RUNTIMES];

extern const char *const hw_scan_outcome_names[HW_SCAN_OUTCOMES];
/* Why a scan was not complete, as a clause. NULL if it was. */
extern const char *const hw_scan_outcome_reasons[HW_SCAN_OUTCOMES];

struct hw_sentence hw_scan_in_words(const struct hw_scan *scan);
struct hw_sentence hw_pauses_in_words(const struct hw_retention *retention);
struct hw_sentence hw_limit_in_words(const struct hw_limit *limit);
struct hw_sentence hw_container_in_words(const struct hw_container *container);
struct hw_sentence hw_managed_heaps_in_words(const struct hw_managed *heaps);

/* "global sessions", "a thread's stack". */
struct hw_name hw_root_name(const struct hw_recording *recording,
			    const struct hw_retainer *retainer);

struct hw_chain_words {
	char text[(HW_CHAIN_STEPS + 1) * (sizeof(struct hw_name) + 64)];
};

/* Its root and steps, with arrows between them. */
/* `maker` is the function that made its objects, or NULL. */
struct hw_chain_words hw_holder_in_words(const struct hw_holder *holder, const char *maker);
struct hw_chain_words hw_retainer_in_words(const struct hw_recording *recording,
					   const struct hw_retainer *retainer);
