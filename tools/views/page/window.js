// Chooses a window without a mouse, and keeps it in the address.

const MOST_MARK_BUTTONS = 12;

/** Rounded outwards, so that the command takes in the points at both ends. @param {Timespan} span */
function windowEnds(span) {
	return [Math.floor(span.from * 1000) / 1000, Math.ceil(span.to * 1000) / 1000];
}

/** @param {Recording} recording */
function rememberedSpan({ history: { seconds } }) {
	const span = new Timespan(seconds);
	const [from, to] = ["from", "to"].map(name => Number.parseFloat(choices.get(name) ?? ""));

	span.select(Number.isFinite(from) ? from : span.from, Number.isFinite(to) ? to : span.to);
	span.listeners.add(() => windowEnds(span).forEach((time, end) => remember(end ? "to" : "from", !span.isWhole && String(time))));
	return span;
}

/** An end that is typed stays where it was put. If the other is in its way, that one goes to the run's end. @param {Timespan} span */
function windowInputs(span) {
	const [start, end] = [span.seconds[0], span.seconds[span.seconds.length - 1]];
	/** @param {HTMLInputElement} input @param {number} blank */
	const typed = (input, blank) => (Number.isFinite(input.valueAsNumber) ? Math.min(Math.max(input.valueAsNumber, start), end) : blank);
	/** @type {HTMLInputElement[]} */
	const inputs = [
		element("input", { type: "number", step: "any", name: "from", onchange() {
			const from = typed(inputs[0], start);

			span.select(from, span.pointNear(from) < span.last ? span.to : end);
		} }),
		element("input", { type: "number", step: "any", name: "to", onchange() {
			const to = typed(inputs[1], end);

			span.select(span.pointNear(to) > span.first ? span.from : start, to);
		} }),
	];

	span.follow(() => windowEnds(span).forEach((seconds, end) => inputs[end].setAttribute("value", inputs[end].value = String(seconds))));
	return [element("label", {}, "From ", inputs[0], " s"), element("label", {}, "to ", inputs[1], " s")];
}

/** Each selects from its mark to the next. @param {View} view */
function markButtons({ recording: { marks, history }, span }) {
	return marks.slice(0, MOST_MARK_BUTTONS).map((mark, index) =>
		element("button", { type: "button", class: "mark", title: `From this mark, at ${duration(mark.seconds)}, to the next`,
			onclick: () => span.select(mark.seconds, marks[index + 1]?.seconds ?? Math.max(...history.seconds)) },
		mark.name));
}

/** @param {View} view */
function windowPanel(view) {
	const { span } = view;
	const summary = element("div", { id: "window", "aria-live": "polite" });
	const reset = element("button", { type: "button", onclick: () => span.reset() }, "Reset");

	span.follow(() => {
		reset.disabled = span.isWhole;
		fill(summary, !span.isWhole && windowSummary(view));
	});
	return span.seconds.length > 2 && [
		element("div", "toolbar window-tools", windowInputs(span), reset, markButtons(view),
			HAS_CHARTS && element("span", "hint", "Drag across a chart to select a window, or use ",
				["←", "→", "[", "]"].map(key => [element("kbd", {}, key), " "]), "on it.")),
		summary,
	];
}

/** For the bar at the top, since a window changes charts and tables far from its panel. @param {Timespan} span */
function windowChip(span) {
	const chip = element("button", { type: "button", class: "chip", title: "Show the whole run", onclick: () => span.reset() });

	span.follow(() => {
		chip.hidden = span.isWhole;
		fill(chip, `${duration(span.from)} – ${duration(span.to)} ✕`);
	});
	return chip;
}
