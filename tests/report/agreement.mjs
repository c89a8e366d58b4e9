// The relations that a reader may work out between a report's figures.
// As a command, it prints those that the reports of some recordings break, and passes on any --option=value.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const MIB = 2 ** 20;
/** The page shows three digits. */
const PRECISION = 0.01;
const OUTSIDE_RSS = ["tmpfs", "kernel", "sockets", "page-cache"];

const sum = (rows, field) => rows.reduce((total, row) => total + (field ? row[field] : row), 0);
const last = curve => curve.at(-1);
const isScript = site => /\.[cm]?[jt]sx?$|^node:/.test(site.file ?? "");

class Comparer {
	broken = [];

	/** Differences under `slack` are not worth a reader's second look. */
	atMost(what, one, other, slack = MIB / 16) {
		if (!(one <= other + Math.max(slack, PRECISION * Math.abs(other))))
			this.broken.push(`${what}: ${one} against ${other}`);
	}

	equal(what, one, other, slack = MIB / 16) {
		this.atMost(what, Math.max(one, other), Math.min(one, other), slack);
	}
}

function ofRss(must, { verdict, history }) {
	must.equal("the ledger is RSS", sum(Object.values(verdict.ledger)), verdict.rss_bytes);
	must.equal("the chart ends at RSS", last(history.rss_bytes), verdict.rss_bytes);
	must.atMost("the chart is under the peak", Math.max(...history.rss_bytes), verdict.peak_rss_bytes);
	must.atMost("a peak's part is within it", verdict.peak.made_of?.bytes ?? 0, verdict.peak_rss_bytes);
	history.rss_bytes.forEach((rss, point) => {
		must.equal("the parts are RSS", sum(Object.values(history.parts).map(curve => curve[point])), rss);
		must.atMost("heap and non-heap are within RSS", (history.heap_bytes[point] ?? 0) + (history.non_heap_bytes[point] ?? 0), rss, MIB);
		must.atMost("RSS is within the address space", rss, history.virtual_bytes?.[point] ?? rss);
	});
}

function ofSites(must, { verdict, history, sites, site_count: count, flame, remainders }) {
	for (const site of sites) {
		const holds = (relation, what, ...figures) => must[relation](`${what} (${site.function})`, ...figures);

		holds("equal", "a site's curve ends at its live bytes", last(site.curve), site.live_bytes);
		holds("atMost", "a site's curve is under its peak", Math.max(...site.curve), site.peak_bytes);
		holds("atMost", "a site has not grown by more than it holds", site.growth_bytes, site.live_bytes);
		holds("atMost", "a site's range starts below it", site.live_bytes_low, site.live_bytes);
		holds("atMost", "a site's range ends above it", site.live_bytes, site.live_bytes_high);
		if (site.curve[0] === 0)
			holds("atMost", "a site that began with nothing allocated its peak", site.peak_bytes, site.allocated_bytes);
		if (site.pinned_curve)
			holds("equal", "a site's pinned curve ends at its figure", last(site.pinned_curve), site.pinned_bytes);
		if (site.mean_age_seconds !== null) {
			holds("atMost", "a site's mean age is under its oldest", site.mean_age_seconds, site.oldest_age_seconds, 0.002);
			if (!verdict.copy_on_write)
				holds("atMost", "no block is older than the run", site.oldest_age_seconds, last(history.seconds), 0.05);
		}
		if (site.ages.length > 0)
			holds(isScript(site) ? "atMost" : "equal", "a site's ages are of its live bytes", sum(site.ages, "live_bytes"), site.live_bytes);
	}
	for (const weight of ["live_bytes", "pinned_bytes", "allocated_bytes"]) {
		must[sites.length === count ? "equal" : "atMost"](`the sites' ${weight} are the flame graph's`, sum(sites, weight), flame[0]?.[weight] ?? 0);
		flame.forEach((node, index) => must.atMost(`a frame has its callees' ${weight}`,
			sum(flame.filter(({ parent }) => parent === index), weight), node[weight]));
	}
	if (!remainders.sites && !verdict.javascript && flame[0]?.live_bytes > 0)
		must.equal("the sites are the live data, or a remark says why not", flame[0].live_bytes, verdict.ledger.live, MIB);
}

function ofFindings(must, { verdict, sites, history }) {
	const own = verdict.findings.filter(finding => finding.process.pid === verdict.process.pid);

	for (const finding of own) {
		must.atMost(`the sites are within the ${finding.class}`, sum(finding.sites, "bytes"), finding.bytes);
		if (finding.class !== "churn" && !OUTSIDE_RSS.includes(finding.kind))
			must.atMost(`the ${finding.class} is within the peak`, finding.bytes, verdict.peak_rss_bytes - Math.min(...history.ledger.untouched));
		if (finding.class === "fragmentation")
			must.atMost("fragmentation is within the free space", finding.bytes, verdict.ledger.slab_waste + verdict.ledger.dirty);
		for (const site of finding.class === "non-heap" ? [] : finding.sites) {
			const rows = sites.filter(row => ["function", "file", "line", "module", "offset"].every(key => row[key] === site[key]));
			const [row] = rows;

			must.atMost(`a part's range starts below it (${site.function})`, site.bytes_low, site.bytes);
			must.atMost(`a part's range ends above it (${site.function})`, site.bytes, site.bytes_high);
			if (rows.length === 1)
				must.atMost(`a part of the ${finding.class} is within its row (${site.function})`, site.bytes, {
					workload: row.peak_bytes, churn: row.allocated_bytes, fragmentation: row.pinned_bytes,
				}[finding.class] ?? row.live_bytes + row.pinned_bytes);
		}
	}
	must.equal("the process grows as its findings do", verdict.processes[0].bytes_per_second,
		sum(own.filter(finding => !["churn", "workload"].includes(finding.class)), "bytes_per_second"), 1);
	if (verdict.limit?.seconds_left > 0)
		must.equal("the time left is the headroom at that rate", verdict.limit.seconds_left, verdict.limit.headroom_bytes / verdict.limit.bytes_per_second, 0.1);
}

function ofMappings(must, { verdict: { ledger, findings }, mappings, remainders }) {
	const outside = ledger.stacks + ledger.other_anonymous + ledger.files;

	for (const mapping of mappings) {
		must.equal(`a mapping's curve ends at its figure (${mapping.name})`, last(mapping.curve), mapping.resident_bytes);
		must.atMost(`a mapping has not grown by more than it has (${mapping.name})`, mapping.growth_bytes, mapping.resident_bytes);
	}
	// The rows that are left out, and the time since the count, may each make too little for a remark.
	if (!remainders.mappings && mappings.length > 0 && !mappings.some(mapping => mapping.runtime === "CPython"))
		must.equal("the mappings are the non-heap memory, or a remark says why not", sum(mappings, "resident_bytes"),
			outside, 2 * Math.max(MIB, PRECISION * outside));
	for (const finding of findings.filter(({ kind }) => ["anonymous", "stacks", "files"].includes(kind)))
		must.atMost("a finding of mappings is within the non-heap memory", finding.bytes, outside);
}

function ofWaste(must, { verdict: { ledger, javascript }, bins, flame, remainders, sees_waste: seen }) {
	for (const bin of bins) {
		must.equal(`a class's utilization is of its figures (${bin.size})`, bin.utilization, bin.live_bytes / (bin.live_bytes + bin.waste_bytes), 0.01);
		must.atMost(`a class's sites pin no more than its waste (${bin.size})`, sum(bin.sites, "pinned_bytes"), bin.waste_bytes);
	}
	if (seen && !remainders.bins && bins.length > 0)
		must.equal("the classes' gaps are the ledger's, or a remark says why not", sum(bins, "waste_bytes") - sum(bins, "dirty_bytes"), ledger.slab_waste, MIB);
	if (!javascript)
		must.atMost("what is pinned is within the free space", flame[0]?.pinned_bytes ?? 0, ledger.slab_waste + ledger.dirty, MIB);
}

function ofChurn(must, { churn, flame }) {
	for (const { groups, group_count: count, bytes_per_second: rate, seconds } of churn) {
		const relation = groups.length === count ? "equal" : "atMost";

		must[relation]("the groups' rates are the whole's", sum(groups, "bytes_per_second"), rate);
		must[relation]("the groups allocated what the sites did", sum(groups, "allocated_bytes"), flame[0]?.allocated_bytes ?? 0);
		for (const group of groups) {
			must.equal(`a group's bytes are short-lived or long-lived (${group.name})`, group.short_lived_bytes + group.surviving_bytes, group.allocated_bytes);
			must.atMost(`a group's lifetimes are of its frees (${group.name})`, sum(group.lifetimes, "bytes"), group.freed_bytes);
			must.equal(`a group's rate is of its bytes (${group.name})`, group.bytes_per_second * seconds, group.allocated_bytes, group.bytes_per_second / 1000);
		}
	}
}

function ofManagedHeap(must, { verdict, history, sites }) {
	const heap = verdict.javascript ?? verdict.java;

	if (!heap)
		return;
	must.equal("the heap's chart ends at its figure", last(history.script_used_bytes ?? [0]), heap.used_bytes);
	must.atMost("a heap's spaces are within it", sum(Object.values(heap.spaces)), heap.used_bytes);
	must.atMost("a heap is within its limit", heap.used_bytes, heap.limit_bytes);
	if (!verdict.javascript)
		return;
	must.atMost("JavaScript's heap is within the non-heap memory", heap.resident_bytes, last(history.non_heap_bytes), MIB);
	must.atMost("only malloc's blocks have ages", sum(sites.flatMap(site => site.ages), "live_bytes"), verdict.ledger.live, MIB);
	must.atMost("JavaScript's sites are within its heap and the live data", sum(sites.filter(isScript), "live_bytes"), heap.used_bytes + verdict.ledger.live);
}

/** One line for each relation that a recording's part of `report --json` breaks. */
export function disagreementsIn(recording) {
	const must = new Comparer();

	for (const relations of [ofRss, ofSites, ofFindings, ofMappings, ofWaste, ofChurn, ofManagedHeap])
		relations(must, recording);
	return must.broken;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
	const options = process.argv.filter(word => word.startsWith("--"));

	for (const path of process.argv.slice(2).filter(word => !options.includes(word))) {
		const report = execFileSync(process.env.HEAPWHY ?? "heapwhy", ["report", "--json", ...options, path], { maxBuffer: 1 << 28 });

		for (const line of disagreementsIn(JSON.parse(report).recordings[0])) {
			console.log(`${path}: ${line}`);
			process.exitCode = 1;
		}
	}
}
