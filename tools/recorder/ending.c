#include "tools/recorder/ending.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

#define LONGEST_LAUNCH_NS (2 * HW_SECOND)

/* Children that piled up all end with their family, and the verdict must count most of them. */
static int64_t short_life_ns(int64_t family_age_ns)
{
	return MIN(HW_SECOND / 2 + family_age_ns / 8, 10 * HW_SECOND);
}

/* A daemon's family is known by its launcher's file. So that keeps its name, and takes on a
 * failure. */
static void tend_launcher(struct hw_member *member, int end)
{
	struct hw_output *output = &member->snapshots->output;
	struct hw_store *store = output->store;
	bool is_brief = hw_now_ns() - member->greeted_ns < LONGEST_LAUNCH_NS;

	if (hw_member_is_founder(member) && is_brief && end == HW_END_EXIT) {
		store->launchers_file = fcntl(output->file, F_DUPFD_CLOEXEC, 0);
		fcntl(output->file, F_OFD_SETLK, &(struct flock){ .l_type = F_UNLCK });
		for (const struct hw_output *other = store->outputs; other; other = other->next)
			hw_store_hold(store, other->pid, true);
	} else if (store->launchers_file >= 0 && !store->has_failed_daemon && !is_brief &&
		   (end == HW_END_CUT || end == HW_END_FAILURE)) {
		store->has_failed_daemon = true;
		hw_encoder_init(&output->encoder, hw_sink_descriptor, &store->launchers_file);
		hw_encode_numbers(&output->encoder, HW_RECORD_END, &(uint64_t){ HW_END_FAILURE },
				  1);
		hw_encoder_flush(&output->encoder);
	}
}

void hw_ending_close(struct hw_member *member, int end, bool keep)
{
	struct hw_snapshots *snapshots = member->snapshots;
	struct hw_channel *channel = member->view.header;

	if (snapshots) {
		if (end != HW_END_CUT && snapshots->output.store)
			hw_encode_numbers(&snapshots->output.encoder, HW_RECORD_END,
					  &(uint64_t){ (uint64_t)end }, 1);
		if (snapshots->output.store)
			hw_encoder_flush(&snapshots->output.encoder);
		hw_member_pass_on_problem(member, &snapshots->output);
		if (snapshots->output.store && keep)
			tend_launcher(member, end);
		hw_output_close(&snapshots->output, keep);
		hw_snapshots_free(snapshots);
		free(snapshots);
	}
	member->snapshots = NULL;
	member->is_done = true;
	member->due_ns = HW_NEVER;
	HW_STORE(channel->next_visit_ns, HW_NEVER);
	HW_STORE(channel->is_closed, true);
	/* So that the host soon learns of it. */
	HW_STORE(channel->reading_due_ns, 0);
	hw_member_answer(member, HW_LOAD(channel->asked));
}

/* So many children that came and went would bury the others' files. One that grew stays. */
bool hw_ending_folds(struct hw_member *member)
{
	const struct hw_snapshots *snapshots = member->snapshots;
	int64_t now_ns = hw_now_ns(), life_ns = now_ns - member->greeted_ns;

	if (hw_member_is_founder(member) ||
	    (snapshots &&
	     (snapshots->heap.arrival ||
	      life_ns > short_life_ns(now_ns - member->commons->founded_ns) ||
	      member->vigil.high_bytes - member->first_rss_bytes >= HW_SURGE_BYTES / 4)))
		return false;
	return hw_folding_offer(&member->commons->folding, &member->view, member->pid,
				&member->process, snapshots != NULL);
}

void hw_ending_at_exit(struct hw_member *member, bool has_failed)
{
	int end = has_failed || HW_LOAD(member->view.header->has_failed) ? HW_END_FAILURE
									 : HW_END_EXIT;

	/* It did not wait for us, or left without a word. */
	if (member->snapshots->occasion != HW_AT_END)
		hw_snapshots_take(member->snapshots, HW_AFTER_DEATH);
	hw_ending_close(member, end, !hw_ending_folds(member));
}

/* A launcher's recording is of no use, and one that lasted is kept as a failure is. */
void hw_ending_at_exec(struct hw_member *member, bool is_followed)
{
	struct hw_snapshots *snapshots = member->snapshots;
	int64_t age_ns = (member->replaced_ns ?: hw_now_ns()) - member->greeted_ns;

	if (snapshots && !is_followed && age_ns < HW_LOADING_NS)
		hw_encode_row(&snapshots->output.encoder, HW_TABLE_FACTS, HW_FACT_BYPASSED,
			      &(uint64_t){ HW_BYPASS_NOT_LOADED });
	if (snapshots && (!snapshots->output.snapshots || age_ns >= HW_FIRST_MOMENTS_NS))
		hw_snapshots_take(snapshots, HW_AFTER_DEATH);
	hw_ending_close(member, age_ns < HW_FIRST_MOMENTS_NS ? HW_END_EXIT : HW_END_EXEC,
			age_ns >= HW_FIRST_MOMENTS_NS ||
				(!is_followed && hw_member_is_founder(member)));
}

void hw_ending_at_kill(struct hw_member *member, int signal)
{
	struct hw_snapshots *snapshots = member->snapshots;
	uint64_t *kills = &snapshots->gauges[HW_GAUGE_CGROUP_OOM_KILL_COUNT],
		 kills_now = snapshots->cgroup.version
				     ? hw_cgroup_oom_kills(snapshots->cgroup.oom_counter_path)
				     : 0;
	bool by_oom = kills_now > *kills && (signal == SIGKILL || !signal);

	/* The gauge counts the kills of others. */
	*kills = MAX(*kills, kills_now - by_oom);
	hw_snapshots_take(snapshots, HW_AFTER_DEATH);
	hw_encode_row(&snapshots->output.encoder, HW_TABLE_FACTS, HW_FACT_KILL_SIGNAL,
		      &(uint64_t){ by_oom ? SIGKILL : (uint64_t)signal });
	hw_encode_row(&snapshots->output.encoder, HW_TABLE_FACTS, HW_FACT_KILLED_BY_OOM,
		      &(uint64_t){ by_oom });
	hw_ending_close(member, HW_END_CUT,
			by_oom || (signal && !hw_signal_is_orderly(signal)) ||
				!hw_ending_folds(member));
}
