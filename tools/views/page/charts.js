// Charts over time, drawn by uPlot. Those of one Timespan zoom together and share a cursor.

/** A build may lack the chart libraries. Tables and legends still have the figures. */
const HAS_CHARTS = typeof uPlot !== "undefined";
const BYTE_STEPS = Array.from({ length: 56 }, (_, power) => 2 ** power);
const TIME_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
	...[1, 2, 5, 10, 15, 30].map(minutes => 60 * minutes),
	...[1, 2, 3, 6, 12].map(hours => 3600 * hours),
	...[1, 2, 5, 10, 20, 50, 100, 500].map(days => 86400 * days)];
const AXIS_PIXELS = 76;

/** @param {number} weight @param {number} scale */
function chartFont(weight = 400, scale = 1) {
	return `${weight} ${Math.round(11 * scale)}px ${colour("--sans")}`;
}

/** @param {number} seconds @param {number} step between ticks */
function tickTime(seconds, step) {
	const [size, unit] = step >= 86400 ? [86400, "d"] : step >= 3600 ? [3600, "h"] : step >= 60 ? [60, "min"] : [1, "s"];

	return `${Number((seconds / size).toFixed(3))} ${unit}`;
}

/** @param {ChartOptions} options @returns {uPlot.Axis[]} */
function axesOf({ words = bytes, bare = false }) {
	const shared = { show: !bare, stroke: () => colour("--faint"), font: chartFont(), ticks: { show: false } };
	const grid = { stroke: () => colour("--grid"), width: 1 };

	return [
		{ ...shared, grid, size: 24, space: 56, incrs: TIME_STEPS,
			values: (_plot, ticks, _axis, _space, step) => ticks.map(tick => tickTime(tick, step)) },
		{ ...shared, grid, size: AXIS_PIXELS, space: 28,
			...(words === bytes || words === bytesPerSecond ? { incrs: BYTE_STEPS } : {}),
			values: (_plot, ticks) => ticks.map(tick => (tick ? words(tick).replace(/\.0(?!\d)/, "") : "0")) },
	];
}

/** @param {Timespan} span @param {ChartOptions} options @returns {uPlot.Cursor} */
function cursorOf(span, { bare = false, onPoint, alone = false }) {
	return {
		show: !bare || Boolean(onPoint),
		y: false,
		points: { show: false },
		drag: { x: true, y: false, setScale: false, dist: 4 },
		bind: { dblclick: () => () => (span.reset(), null) },
		sync: { key: alone ? "alone" : "recording", filters: { pub: type => type === "mousemove" || type === "mouseleave" } },
	};
}

/** @param {Timespan} span @param {ChartOptions} options @param {number} width @returns {uPlot.Options} */
function plotOptions(span, options, width) {
	const { height, lines, bare = false, top = 0, onPoint, annotate } = options;

	return {
		width,
		height,
		padding: bare ? [2, 1, 2, 1] : [10, 14, 0, 0],
		legend: { show: false },
		cursor: cursorOf(span, options),
		axes: axesOf(options),
		scales: {
			x: { time: false, range: () => [span.from < span.to / 500 ? 0 : span.from, Math.max(span.to, span.from + 0.001)] },
			y: { range: (_plot, least, most) => [1.05 * Math.min(least ?? 0, 0), Math.max(1.05 * (most ?? 0), top) || 1] },
		},
		series: [{}, ...lines.map(line => ({ points: { show: span.seconds.length === 1 }, ...line.style }))],
		hooks: {
			draw: [plot => annotate?.(plot)],
			setCursor: [plot => onPoint?.(plot.cursor.idx ?? span.last)],
			setSelect: [plot => {
				const { left, width: pixels } = plot.select;

				plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
				if (pixels > 0)
					span.select(plot.posToVal(left, "x"), plot.posToVal(left + pixels, "x"));
			}],
		},
	};
}

/** The arrows move the cursor; [ and ] put the window's ends there. @param {uPlot} plot @param {Timespan} span @param {KeyboardEvent} event */
function steerChart(plot, span, event) {
	const point = plot.cursor.idx ?? span.last;
	const stride = event.shiftKey ? 10 : 1;
	/** @param {number} target */
	const moveTo = target => plot.setCursor({
		left: Math.max(plot.valToPos(span.seconds[Math.min(Math.max(target, span.first), span.last)], "x"), 0),
		top: 0,
	});
	/** @type {Record<string, () => void>} */
	const actions = {
		ArrowLeft: () => moveTo(point - stride),
		ArrowRight: () => moveTo(point + stride),
		Home: () => moveTo(span.first),
		End: () => moveTo(span.last),
		"[": () => span.select(span.seconds[point], span.to),
		"]": () => span.select(span.from, span.seconds[point]),
		Escape: () => span.reset(),
	};

	if (event.key in actions && !event.metaKey && !(event.altKey && event.key.startsWith("Arrow"))) {
		event.preventDefault();
		actions[event.key]();
	}
}

/** @param {Timespan} span @param {ChartOptions} options */
function timeChart(span, options) {
	if (!HAS_CHARTS) {
		span.follow(() => options.onPoint?.(span.last));
		return false;
	}
	/** @type {uPlot | undefined} */
	let plot;
	const host = element("div", { class: "chart", role: "img", "aria-label": options.label,
		tabindex: !options.bare && "0", onkeydown: event => plot && steerChart(plot, span, event) });
	const zoom = () => {
		plot?.setScale("x", { min: span.from, max: span.to });
		options.onPoint?.(span.last);
		Object.assign(host.dataset, { from: span.from, to: span.to });
	};

	host.style.height = `${options.height}px`;
	span.follow(zoom);
	return drawn(host, width => {
		plot?.destroy();
		plot = new uPlot(plotOptions(span, options, width), [span.seconds, ...options.lines.map(line => line.curve)], host);
	}, () => {
		plot?.destroy();
		span.listeners.delete(zoom);
	});
}

/** @param {Timespan} span @param {string} label @param {Curve} curve @param {string} colourName @param {number} top */
function sparkline(span, label, curve, colourName = "--live", top = 0) {
	return timeChart(span, { label, height: 30, bare: true, top, lines: [{ curve, style: areaStyle(colourName) }] });
}

/**
 * A chart with a legend above it that shows each line's value at the cursor, or else its last.
 * @param {Timespan} span
 * @param {Omit<ChartOptions, "lines">} options
 * @param {{ name: string, curve: Curve, style?: uPlot.Series }[]} named
 */
function lineChart(span, options, named) {
	const lines = named.map((line, index) => ({ style: lineStyle(index), ...line, value: element("b") }));
	const moment = element("span", "aside");
	const onPoint = (/** @type {number} */ point) => {
		fill(moment, `at ${duration(span.seconds[point])}`);
		lines.forEach(line => fill(line.value, (options.words ?? bytes)(
			point === span.last ? line.curve.slice(0, point + 1).findLast(value => value !== null) : line.curve[point])));
	};

	return element("figure", {},
		element("figcaption", "legend", lines.map(line =>
			element("span", {}, lineSwatch(line.style), element("span", "name", line.name), line.value)), moment),
		timeChart(span, { ...options, lines, onPoint }));
}

/**
 * Text on a chart, kept within it, on a patch of the background.
 * @param {uPlot} plot @param {string} text @param {number} x its left @param {number} y its middle
 * @param {string} colourName
 * @returns {number} its right
 */
function chartLabel(plot, text, x, y, colourName = "--text") {
	const { ctx: pen, bbox: box } = plot;
	const margin = 4 * devicePixelRatio;
	const shown = text.length > 40 ? `${text.slice(0, 39)}…` : text;

	pen.save();
	pen.font = chartFont(600, devicePixelRatio);
	const width = pen.measureText(shown).width + 2 * margin;
	const left = Math.max(Math.min(x, box.left + box.width - width - margin), box.left);
	pen.fillStyle = `${colour("--card")}e6`;
	pen.fillRect(left, y - 2 * margin, width, 4 * margin);
	pen.fillStyle = colour(colourName);
	pen.textAlign = "left";
	pen.textBaseline = "middle";
	pen.fillText(shown, left + margin, y + margin / 8);
	pen.restore();
	return left + width;
}

/** @param {uPlot} plot @param {number[]} ends x and y of each @param {string} colourName */
function chartRule({ ctx: pen }, [fromX, fromY, toX, toY], colourName) {
	pen.save();
	pen.strokeStyle = colour(colourName);
	pen.lineWidth = 1.25 * devicePixelRatio;
	pen.setLineDash([5 * devicePixelRatio, 3 * devicePixelRatio]);
	pen.beginPath();
	pen.moveTo(fromX, fromY);
	pen.lineTo(toX, toY);
	pen.stroke();
	pen.restore();
}

/** A mark's label takes the first free row of three at the top, and a kill's the bottom. @param {uPlot} plot @param {Recording} recording @param {boolean} labelled */
function drawEvents(plot, { marks, kills }, labelled) {
	const { left, top, width, height } = plot.bbox;
	const rowEnds = [0, 0, 0];
	/** @param {Happening[]} events */
	const placed = events => events.map(({ name, seconds }) => ({ name, x: plot.valToPos(seconds, "x", true) }))
		.filter(({ x }) => x >= left - 1 && x <= left + width + 1);

	for (const { x } of placed(marks))
		chartRule(plot, [x, top, x, top + height], "--faint");
	for (const { x } of placed(kills))
		chartRule(plot, [x, top, x, top + height], "--bad");
	if (!labelled)
		return;
	for (const { name, x } of placed(marks)) {
		const row = rowEnds.findIndex(end => end < x);

		if (row >= 0)
			rowEnds[row] = chartLabel(plot, name, x + 2, top + (9 + 17 * row) * devicePixelRatio);
	}
	for (const { name, x } of placed(kills))
		chartLabel(plot, name, x + 2, top + height - 18 * devicePixelRatio, "--bad");
}
