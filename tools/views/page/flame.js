// The flame graph, drawn by d3-flame-graph from the top down.

/** @type {{ name: string, field: FlameWeight, meaning: string }[]} */
const FLAME_WEIGHTS = [
	{ name: "Live", field: "live_bytes", meaning: "held at the end" },
	{ name: "Growth", field: "growth_bytes", meaning: "gained since the warm-up, by the stacks that grew" },
	{ name: "Pinned", field: "pinned_bytes", meaning: "of free space, by whose blocks keep it resident" },
	{ name: "Allocated", field: "allocated_bytes", meaning: "asked for in all, freed or not" },
];
const FLAME_ROW_PIXELS = 20;
/** A call that takes this share of its caller's bytes continues a straight run. */
const STRAIGHT_SHARE = 0.98;
const SHORTEST_FOLD = 4;

/** @param {FlameNode[]} nodes parents first @param {FlameWeight} field */
function flameTree(nodes, field) {
	/** @type {FlameTree[]} */
	const trees = nodes.map(node => ({ name: node.name, names: [node.name], site: node.site, value: node[field], children: [] }));

	nodes.forEach(({ parent }, index) => {
		if (parent !== null && trees[index].value > 0)
			trees[parent].children.push(trees[index]);
	});
	return trees[0];
}

/** Makes one frame of each straight run of calls, so that the branches come into view. @param {FlameTree} tree @returns {FlameTree} */
function foldRuns(tree) {
	const run = [tree];

	for (let next; !tree.site && (next = run[run.length - 1].children.find(child => child.value >= STRAIGHT_SHARE * tree.value && !child.site));)
		run.push(next);
	// Its last call stays, since that is where it branches.
	const folded = run.length > SHORTEST_FOLD ? run.slice(0, -1) : [tree];
	const names = folded.map(each => each.name);

	return {
		...tree,
		names,
		name: folded.length > 1 ? `${names[0]} … ${names[names.length - 1]} (${names.length} frames)` : tree.name,
		children: folded.flatMap(each => each.children).filter(child => !folded.includes(child)).map(foldRuns),
	};
}

/** @param {FlameFrame} frame @param {string} key @returns {FlameFrame | null | undefined} */
function neighbourOf(frame, key) {
	const siblings = frame.parent?.children ?? [];

	return {
		ArrowUp: frame.parent,
		ArrowDown: frame.children?.find(child => child.value > 0),
		ArrowLeft: siblings[siblings.indexOf(frame) - 1],
		ArrowRight: siblings[siblings.indexOf(frame) + 1],
	}[key];
}

class Flame {
	/** @param {FlameNode[]} nodes @param {number} weight */
	constructor(nodes, weight) {
		this.nodes = nodes;
		this.weight = FLAME_WEIGHTS[weight];
		this.term = "";
		this.folding = !choices.has("flame.unfolded");
		this.status = element("p", { class: "note status", role: "status" });
		this.host = element("div", { class: "flame", tabindex: "0", role: "application",
			"aria-label": "Flame graph. The arrows move between frames, Enter zooms in, and Escape zooms out.",
			onkeydown: event => this.steer(event) });
		this.chart = flamegraph.default();
		/** @type {FlameFrame | undefined} The one that the keyboard is on. */
		this.current = undefined;
		drawn(this.host, () => this.draw());
	}

	get total() {
		return this.nodes[0][this.weight.field];
	}

	/** @param {FlameFrame} frame */
	describe({ data }) {
		return `${data.name}: ${bytes(data.value)}, ${percent(data.value / this.total)}`;
	}

	/** @param {string | null} text */
	say(text) {
		fill(this.status, text ?? `${bytes(this.total)} ${this.weight.meaning}.`);
	}

	draw() {
		this.current = undefined;
		fill(this.host);
		this.say(null);
		if (this.total === 0)
			return;
		this.chart = flamegraph.default().width(this.host.clientWidth).cellHeight(FLAME_ROW_PIXELS).inverted(true)
			.minFrameSize(2).transitionDuration(0).resetHeightOnZoom(true)
			.sort((one, other) => other.data.value - one.data.value)
			.setLabelHandler(frame => this.describe(frame))
			.setDetailsHandler(text => this.say(text))
			.setSearchMatch((frame, term) => term !== "" && frame.data.names.some(name => name.toLowerCase().includes(term)))
			.setSearchHandler(found => this.say(this.term ? this.describeMatches(found) : null))
			.setColorMapper(frame => `var(${frame.highlight ? "--flame-match" : frame.data.site ? "--flame-site" : "--flame"})`);
		const tree = flameTree(this.nodes, this.weight.field);
		d3.select(this.host).datum(this.folding ? { ...tree, children: tree.children.map(foldRuns) } : tree).call(this.chart);
		if (this.term)
			this.chart.search(this.term);
		this.finishDrawing();
	}

	/** The library animates widths and labels into place, and a printer does not wait for that. */
	finishDrawing() {
		d3.select(this.host).selectAll("*").interrupt();
		for (const frame of this.host.querySelectorAll("g")) {
			frame.querySelector("rect")?.setAttribute("width", frame.getAttribute("width") ?? "0");
			frame.querySelector("div")?.replaceChildren(frame.getAttribute("name") ?? "");
		}
	}

	/** @param {FlameFrame[]} found */
	describeMatches(found) {
		const outermost = found.filter(frame => !frame.ancestors().slice(1).some(above => above.highlight));
		const sum = outermost.reduce((total, frame) => total + frame.data.value, 0);

		return `Frames that match have ${bytes(sum)}, ${percent(sum / this.total)}.`;
	}

	/** @param {string} term */
	search(term) {
		this.term = term;
		if (this.host.hasChildNodes())
			this.chart.search(term);
	}

	/** @param {KeyboardEvent} event */
	steer(event) {
		if (this.total === 0 || !/^(Arrow.*|Enter|Escape)$/.test(event.key))
			return;
		const current = this.current ?? this.chart.findById(0);
		const next = neighbourOf(current, event.key);

		event.preventDefault();
		if (event.key === "Enter")
			this.chart.zoomTo(current);
		else if (event.key === "Escape")
			this.chart.resetZoom();
		this.current = next && next.value > 0 ? next : current;
		this.say(this.describe(this.current));
		d3.select(this.host).selectAll("g").classed("current", frame => frame === this.current);
		this.host.querySelector(".current")?.scrollIntoView({ block: "nearest" });
	}
}

/** @param {View} view */
function flameCard({ recording }) {
	const first = Math.max(FLAME_WEIGHTS.findIndex(weight => weight.field === recording.ranked_by), 0);
	const flame = new Flame(recording.flame, first);

	return element("div", { class: "card", id: "flame" },
		element("div", "toolbar", element("h3", {}, "Flame graph"),
			switcher("flame.by", "Weigh by", FLAME_WEIGHTS.map(weight => weight.name), first, index => {
				flame.weight = FLAME_WEIGHTS[index];
				if (flame.host.isConnected)
					flame.draw();
			}),
			element("label", "option", element("input", { type: "checkbox", checked: flame.folding, onchange() {
				flame.folding = !flame.folding;
				remember("flame.unfolded", !flame.folding && "yes");
				flame.draw();
			} }), " Fold straight runs"),
			searchBox("flame.search", "Highlight functions", term => flame.search(term))),
		flame.status, flame.host,
		note("Callers are above what they call, and sites are the stronger-coloured frames. Click a frame to zoom. A selected window does not narrow this graph."));
}
