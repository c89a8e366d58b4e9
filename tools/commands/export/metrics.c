#include "tools/commands/export/metrics.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "stats/fleet/process.h"
#include "tools/commands/export/labels.h"
#include "tools/words/words.h"

#define USUAL_SITES 10
#define MOST_SITES 100

/* In the order in which they are written. */
#define FAMILIES(X)                                                                                \
	X(recording_info, "Always 1. Has the pid, the mode, and how the recording ended.")         \
	X(recording_active, "1 while the process is writing the recording, else 0.")               \
	X(start_time_seconds, "When the recording began, in Unix time.")                           \
	X(age_seconds, "The process's age at the snapshot that these figures describe.")           \
	X(resident_bytes, "Resident set size.")                                                    \
	X(peak_resident_bytes, "The highest resident set size.")                                   \
	X(proportional_bytes, "Proportional set size, which can be summed over workers.")          \
	X(ledger_bytes, "The terms that sum to the resident set size. Some are negative.")         \
	X(growth_bytes_per_second, "How fast the findings that are growing grow, together.")       \
	X(allocated_bytes_per_second, "Bytes allocated, as a mean over the window.")               \
	X(allocations_per_second, "Blocks allocated, as a mean over the window.")                  \
	X(overhead_ratio, "The share of CPU time that recording has cost.")                        \
	X(verdict, "Always 1. Has the class of the family's verdict.")                             \
	X(verdict_confidence, "0 for low, 1 for medium and 2 for high.")                           \
	X(finding_bytes, "The size of each cause that was found.")                                 \
	X(finding_growth_bytes_per_second, "How fast each cause grows; 0 if it does not.")         \
	X(family_finding_bytes, "The size of each cause, over a process and its descendants.")     \
	X(family_finding_growth_bytes_per_second, "How fast each of those sums grows.")            \
	X(limit_bytes, "The memory limit. Absent if there is none.")                               \
	X(headroom_bytes, "What is left of the limit.")                                            \
	X(time_left_seconds, "Until the limit is reached. Absent unless memory is growing.")       \
	X(site_live_bytes, "Live bytes of the sites that hold most.")                              \
	X(site_pinned_bytes, "Free space that each site keeps resident.")                          \
	X(site_growth_bytes_per_second, "The part of the growth that is each site's.")

#define AS_ENUM(name, help) FAMILY_##name,
#define AS_TEXTS(name, help) { "heapwhy_" #name, help },

enum family {
	FAMILIES(AS_ENUM) FAMILY_COUNT
};

static const struct {
	const char *name, *help;
} families[FAMILY_COUNT] = { FAMILIES(AS_TEXTS) };

struct sheet {
	FILE *out;
	const char *labels;
	enum family family;
	const struct hw_analysis *analysis;
	size_t most_sites;
};

void hw_metrics_check(const struct hw_query *query)
{
	if (query->top > MOST_SITES)
		hw_die("--top asks for more than the %d sites that a metric may have", MOST_SITES);
}

static void move_to(struct sheet *sheet, enum family family)
{
	for (; sheet->family < family; sheet->family++)
		fputc('\0', sheet->out);
}

/* `more` is "", or labels that begin with a comma. */
static void put(struct sheet *sheet, enum family family, const char *more, double value)
{
	move_to(sheet, family);
	if (isfinite(value))
		fprintf(sheet->out, "%s{%s%s} %.15g\n", families[family].name, sheet->labels, more,
			round(value * 1e6) / 1e6 + 0.0);
}

static void put_named(struct sheet *sheet, enum family family, const char *label, const char *name,
		      double value)
{
	char more[64];

	snprintf(more, sizeof more, ",%s=\"%s\"", label, name);
	put(sheet, family, more, value);
}

static void put_process(struct sheet *sheet, const struct hw_verdict *verdict)
{
	const struct hw_recording_file *file = &sheet->analysis->file;
	const uint64_t *facts = file->recording.facts;
	char more[128];

	snprintf(more, sizeof more, ",pid=\"%" PRIu64 "\",mode=\"%s\",ended=\"%s\"",
		 facts[HW_FACT_PID], facts[HW_FACT_EXACT] ? "exact" : "sampled",
		 hw_recording_file_ending(file));
	put(sheet, FAMILY_recording_info, more, 1);
	put(sheet, FAMILY_recording_active, "", hw_metrics_is_active(file));
	put(sheet, FAMILY_start_time_seconds, "", (double)facts[HW_FACT_START_UNIX_SECONDS]);
	put(sheet, FAMILY_age_seconds, "", verdict->end->seconds);
	put(sheet, FAMILY_resident_bytes, "", (double)verdict->end->rss_bytes);
	put(sheet, FAMILY_peak_resident_bytes, "", round(verdict->peak.rss_bytes));
	if (verdict->pss_bytes > 0)
		put(sheet, FAMILY_proportional_bytes, "", round(verdict->pss_bytes));
	for (enum hw_term term = 0; term < HW_TERMS; term++)
		put_named(sheet, FAMILY_ledger_bytes, "term", hw_term_names[term],
			  (double)verdict->end->ledger[term]);
}

static double growth_of(const struct hw_verdict *verdict)
{
	double bytes_per_second = 0;

	/* A parent sees its workers' copies, which their own verdicts count. */
	for (size_t i = 0; i < verdict->finding_count; i++)
		if (verdict->findings[i].growing &&
		    (verdict->findings[i].kind != HW_COPY_ON_WRITE ||
		     !verdict->outside.family.is_finding))
			bytes_per_second += verdict->findings[i].bytes_per_second;
	return bytes_per_second;
}

/* Not counters: a sampled total can step back, which Prometheus would take for a restart. */
static void put_rates(struct sheet *sheet, const struct hw_verdict *verdict)
{
	const struct hw_profile *profile = &sheet->analysis->profile;
	double seconds = verdict->end->seconds - verdict->from_seconds, bytes = 0, blocks = 0;

	for (size_t i = 0; i < profile->bucket_count; i++) {
		bytes += profile->buckets[profile->buckets_in_order[i]].allocated_bytes;
		blocks += profile->buckets[profile->buckets_in_order[i]].allocations;
	}
	put(sheet, FAMILY_growth_bytes_per_second, "", growth_of(verdict));
	put(sheet, FAMILY_allocated_bytes_per_second, "", round(bytes / seconds));
	put(sheet, FAMILY_allocations_per_second, "", blocks / seconds);
	put(sheet, FAMILY_overhead_ratio, "", verdict->overhead_percent / 100);
}

static void put_findings(struct sheet *sheet, enum family bytes, enum family rates,
			 const struct hw_class_sums *sums)
{
	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		if (sums->causes & 1u << cause)
			put_named(sheet, bytes, "class", hw_cause_names[cause],
				  round(sums->bytes[cause]));
	for (enum hw_cause cause = 0; cause < HW_CAUSES; cause++)
		if (sums->causes & 1u << cause)
			put_named(sheet, rates, "class", hw_cause_names[cause],
				  sums->bytes_per_second[cause]);
}

static void put_verdict(struct sheet *sheet, const struct hw_verdict *verdict)
{
	const struct hw_family *family = &sheet->analysis->family;
	const struct hw_verdict *worst = &family->lead->verdict;
	struct hw_class_sums own = hw_class_sums_of(verdict),
			     all = hw_family_sums(family->members, family->count);

	put_named(sheet, FAMILY_verdict, "class", hw_cause_names[worst->cause], 1);
	put(sheet, FAMILY_verdict_confidence, "", worst->confidence);
	put_findings(sheet, FAMILY_finding_bytes, FAMILY_finding_growth_bytes_per_second, &own);
	if (!sheet->analysis->query->alone)
		put_findings(sheet, FAMILY_family_finding_bytes,
			     FAMILY_family_finding_growth_bytes_per_second, &all);
	if (verdict->limit.bytes == 0)
		return;
	put(sheet, FAMILY_limit_bytes, "", round(verdict->limit.bytes));
	put(sheet, FAMILY_headroom_bytes, "", round(verdict->limit.headroom_bytes));
	if (verdict->limit.seconds_left >= 0)
		put(sheet, FAMILY_time_left_seconds, "", verdict->limit.seconds_left);
}

/* Two sites may have one name, and two series may not. */
static void add_site(const struct sheet *sheet, json_t *series, const struct hw_call *call,
		     double value)
{
	const struct hw_recording *recording = &sheet->analysis->file.recording;
	char *function = hw_label_value(hw_call_name(recording, call).text);
	char *module = hw_label_value(call ? call->module : "");
	char *labels = hw_format(",function=\"%s\",module=\"%s\"", function, module);
	json_t *known = json_object_get(series, labels);

	if (known || json_object_size(series) < sheet->most_sites)
		json_object_set_new(series, labels, json_real(json_real_value(known) + value));
	free(function);
	free(module);
	free(labels);
}

static void put_series(struct sheet *sheet, enum family family, json_t *series)
{
	for (void *at = json_object_iter(series); at; at = json_object_iter_next(series, at))
		put(sheet, family, json_object_iter_key(at),
		    json_real_value(json_object_iter_value(at)));
	json_decref(series);
}

static void put_top_sites(struct sheet *sheet, enum family family, enum hw_site_order order)
{
	struct hw_site *sites =
		hw_need(calloc(sheet->analysis->attribution.site_count + 1, sizeof *sites));
	size_t count = hw_sites_all(&sheet->analysis->profile, order, sites);
	json_t *series = hw_need(json_object());

	for (size_t i = 0; i < count && i < sheet->most_sites && sites[i].weight >= 1; i++)
		add_site(sheet, series, sites[i].call, round(sites[i].weight));
	put_series(sheet, family, series);
	free(sites);
}

static void put_growing_sites(struct sheet *sheet, const struct hw_verdict *verdict)
{
	const struct hw_call *calls[HW_FLEET_SITES];
	struct hw_reading reading;
	json_t *series = hw_need(json_object());

	hw_reading_take(&reading, calls, &sheet->analysis->profile, verdict);
	for (size_t i = 0; i < reading.share_count; i++)
		if (reading.shares[i].amounts[HW_ASPECT_GROWTH] > 0)
			add_site(sheet, series, calls[i],
				 reading.shares[i].amounts[HW_ASPECT_GROWTH]);
	put_series(sheet, FAMILY_site_growth_bytes_per_second, series);
}

void hw_metrics_measure(FILE *out, const struct hw_analysis *analysis)
{
	const struct hw_verdict *verdict = &analysis->verdict;
	char *labels = hw_labels_of(analysis->query->path, &analysis->file.recording);
	struct sheet sheet = { out, labels, 0, analysis, analysis->query->top ?: USUAL_SITES };

	put_process(&sheet, verdict);
	put_rates(&sheet, verdict);
	put_verdict(&sheet, verdict);
	put_top_sites(&sheet, FAMILY_site_live_bytes, HW_BY_LIVE);
	put_top_sites(&sheet, FAMILY_site_pinned_bytes, HW_BY_PINNED);
	put_growing_sites(&sheet, verdict);
	move_to(&sheet, FAMILY_COUNT);
	free(labels);
}

void hw_metrics_print(FILE *out, const char **measured, size_t count)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		bool begun = false;

		for (size_t i = 0; i < count; i++) {
			if (*measured[i] && !begun)
				fprintf(out, "# HELP %s %s\n# TYPE %s gauge\n",
					families[family].name, families[family].help,
					families[family].name);
			begun |= *measured[i] != '\0';
			fputs(measured[i], out);
			measured[i] += strlen(measured[i]) + 1;
		}
	}
}
