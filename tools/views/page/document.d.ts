// The page's data, as far as it reads them. docs/reference/json.md has the fields.

type Figure = number | null | undefined;
type Curve = (number | null)[];

interface Frame {
	function: string | null;
	file: string | null;
	line: number | null;
	module: string | null;
	offset: number | null;
	inlined?: boolean;
	wrapper?: boolean;
}

interface Site extends Frame {
	/** Indexes into the document's frames, innermost first. */
	stack: number[];
	stack_truncated: boolean;
	live_bytes: number;
	live_bytes_low: number;
	live_bytes_high: number;
	live_blocks: number;
	growth_bytes: number;
	peak_bytes: number;
	pinned_bytes: number;
	allocations: number;
	allocated_bytes: number;
	frees: number;
	mean_age_seconds: number | null;
	oldest_age_seconds: number | null;
}

interface Step extends Frame {
	bytes: number;
	blocks: number;
	direct?: boolean;
}

interface Retainer {
	root: string;
	variable: string | null;
	mapped_by: string | null;
	module: string | null;
	offset: number | null;
	summary: string;
	bytes: number;
	chain: Step[];
}

/** Only a leak and its sites have these. */
interface Holding {
	reachable?: boolean | null;
	retainers?: Retainer[] | null;
	lost_chain?: Step[] | null;
}

interface WeighedSite extends Site, Holding {
	bytes: number;
	bytes_low: number;
	bytes_high: number;
}

interface ChartedSite extends Site {
	curve: number[];
	pinned_curve: number[] | null;
	ages: Record<"under_seconds" | "live_bytes" | "freed_bytes", number>[];
}

interface Finding extends Holding {
	class: string;
	kind: string;
	shape: string;
	confidence: string;
	bytes: number;
	bytes_per_second: number;
	bytes_per_operation: number | null;
	summary: string;
	evidence: string[];
	advice: string[];
	sites: WeighedSite[];
}

interface Limit {
	bytes: number;
	throttles: boolean;
	swap_bytes: number;
	headroom_bytes: number;
	seconds_left: number | null;
}

interface Script {
	used_bytes: number;
	limit_bytes: number;
	seconds_left: number | null;
	external_bytes: number;
	collections: Record<"minor" | "major" | "prompted", number>;
	pauses: Record<"minor_seconds" | "major_seconds" | "share" | "longest_seconds", number>;
	event_loop_delay: Record<"mean_seconds" | "longest_seconds", Figure>;
}

interface Mapping {
	kind: string;
	name: string | null;
	owner: Site | null;
	resident_bytes: number;
	growth_bytes: number;
	count: number;
	ended: boolean;
	runtime: string | null;
}

interface ChartedMapping extends Mapping {
	term: string;
	curve: number[];
}

type Arena = Record<"arena" | "threads" | "used_bytes" | "slab_waste_bytes" | "dirty_bytes", number>;

interface Peak {
	seconds: number;
	passed: boolean;
	made_of: { bytes: number; term: string; mapping: Mapping | null } | null;
	sites: WeighedSite[];
}

interface Verdict {
	verdict: string;
	confidence: string;
	shape: string;
	summary: string;
	seconds: number;
	from_seconds: number;
	teardown_seconds: number;
	ended: "exit" | "running" | "cut";
	rss_bytes: number;
	peak_rss_bytes: number;
	overhead_percent: number;
	least_leak_bytes_per_second: number | null;
	ledger: Record<string, number>;
	findings: Finding[];
	processes: { pid: number; program: string; recording: string; verdict: string; rss_bytes: number; bytes_per_second: number; present: boolean }[];
	evidence: string[];
	advice: string[];
	notes: string[];
	limit: Limit | null;
	operations: number | null;
	javascript: Script | null;
	java: Script | null;
	arenas: Arena[];
	peak: Peak;
	holders: WeighedSite[];
	sizes: Record<"block_bytes" | "live_blocks" | "live_bytes" | "growth_bytes", number>[];
	scan: { count: number; total_pause_seconds: number; retainers: Retainer[] } | null;
	copy_on_write: Record<"copied_bytes" | "seconds" | "shared_bytes", number> | null;
	container: { summary: string; oom_kills: number } | null;
	sampling: { mode: string; samples: number };
	process: {
		program: string | null;
		pid: number;
		started_unix_seconds: number;
		normally_on_jemalloc: boolean;
		allocator: string | null;
		allocator_version: string | null;
		kill_signal: number | null;
		oom_killed: boolean;
		tags: Record<string, string>;
	};
}

type Charge = "tmpfs_bytes" | "kernel_bytes" | "sockets_bytes" | "page_cache_bytes";

interface Chronicle extends Record<Charge, Curve | null> {
	seconds: number[];
	rss_bytes: number[];
	ledger: Record<string, number[]>;
	parts: Record<string, number[]>;
	heap_bytes: Curve;
	non_heap_bytes: Curve;
	virtual_bytes: Curve;
	container_bytes: Curve | null;
	operations_per_second: Curve | null;
	surviving_bytes: Curve | null;
	script_resident_bytes: Curve | null;
	script_used_bytes: Curve | null;
	script_retained_bytes: Curve | null;
	loop_delay_seconds: Curve | null;
	minor_pause_share: Curve | null;
	major_pause_share: Curve | null;
}

interface Bin {
	size: number;
	live_bytes: number;
	slabs: number;
	dirty_bytes: number;
	utilization: number;
	waste_bytes: number;
	sites: WeighedSite[];
	curve: Curve;
}

interface ChurnRates {
	bytes_per_second: number;
	allocations_per_second: number;
	short_lived_share: number;
}

interface ChurnGroup extends ChurnRates {
	name: string;
	share: number;
	allocated_bytes: number;
	freed_bytes: number;
	short_lived_bytes: number;
	surviving_bytes: number;
	lifetimes: { name: string; under_seconds: number | null; bytes: number }[];
	rates: number[];
	advice: string;
	site: Site;
}

interface Churn extends ChurnRates {
	group: string;
	summary: string[];
	rate_seconds: number[];
	groups: ChurnGroup[];
}

type FlameWeight = "live_bytes" | "growth_bytes" | "pinned_bytes" | "allocated_bytes";

interface FlameNode extends Record<FlameWeight, number> {
	name: string;
	parent: number | null;
	site: boolean;
}

interface Happening {
	seconds: number;
	name: string;
}

interface Recording {
	name: string;
	verdict: Verdict;
	history: Chronicle;
	marks: Happening[];
	kills: Happening[];
	site_count: number;
	ranked_by: string;
	sites: ChartedSite[];
	mappings: ChartedMapping[];
	flame: FlameNode[];
	sees_waste: boolean;
	bins: Bin[];
	remainders: Record<"sites" | "mappings" | "bins", string>;
	churn: Churn[];
	risks: string[];
	window_command: string;
	reproduce: { purpose: string; command: string }[];
}

interface Change extends Record<"before" | "after" | "change" | "fair_before" | "fair_after" | "fair_change", number> {
	adjusted: boolean;
	significant: boolean;
}

interface Comparison {
	outcome: string;
	summary: string;
	method: string;
	notes: string[];
	before: Verdict;
	after: Verdict;
	measures: Record<string, Change>;
	sites: (Frame & Record<"live" | "pinned", Change>)[];
}

type Spread = { low: number; high: number } | null | undefined;
type TrialField = "rss_bytes" | "peak_rss_bytes" | "cpu_seconds" | "load_seconds";

interface Trial extends Record<TrialField, Figure> {
	name: string;
	malloc_conf: string;
	reason: string;
	status: string;
	problem: string | null;
	runs: number;
	metrics?: Record<string, Figure>;
	spread?: Record<TrialField, Spread> & { metrics?: Record<string, Spread> };
}

interface Tuning {
	name: string;
	program?: string;
	summary: string;
	advice: string[];
	notes: string[];
	native?: Trial;
	baseline?: Trial;
	reference?: Trial;
	best: Trial | null;
	best_native: (Trial & { line_to_paste: string }) | null;
	best_of_all: (Trial & { line_to_paste: string }) | null;
	line_to_paste: string;
	trials: Trial[];
}

interface Documented {
	generator: string;
	/** By `heapwhy serve`, whose index is one directory up. */
	served?: boolean;
	terms: Record<string, string>;
	term_names: Record<string, string>;
	frames: Frame[];
	recordings: Recording[];
	/** Of each later recording with the first. */
	comparisons: Comparison[];
	tunings: Tuning[];
}
