// Chooses a window without a mouse, and says what changed within it.

const MOVERS_SHOWN = 4;
const MOST_MARK_BUTTONS = 12;

/** Rounded outwards, so that the command takes in the points at both ends. @param {Timespan} span */
function windowEnds(span) {
	return [Math.floor(span.from * 1000) / 1000, Math.ceil(span.to * 1000) / 1000];
}

/** @param {Timespan} span */
function windowInputs(span) {
	const onchange = () => {
		if (inputs.every(input => Number.isFinite(input.valueAsNumber)))
			span.select(inputs[0].valueAsNumber, inputs[1].valueAsNumber);
	};
	/** @type {HTMLInputElement[]} */
	const inputs = ["from", "to"].map(name => element("input", { type: "number", step: "any", name, onchange }));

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

/** @param {string} title @param {[Child, number][]} changes */
function movers(title, changes) {
	const largest = changes.filter(([, change]) => change !== 0)
		.sort(([, one], [, other]) => Math.abs(other) - Math.abs(one))
		.filter(([, change], index, all) => index < MOVERS_SHOWN && Math.abs(change) >= Math.abs(all[0][1]) / 100);

	return element("div", {}, element("h4", {}, title), largest.length === 0 ? note("No change.")
		: element("ol", "culprits", largest.map(([name, change]) =>
			element("li", {}, element("span", {}, name), element("span", "amount", signed(bytes)(change))))));
}

/** @param {View} view */
function windowSummary(view) {
	const { recording, span } = view;
	const { history } = recording;
	const change = span.change(history.rss_bytes);
	const [from, to] = windowEnds(span);

	return [
		element("p", {}, `In these ${duration(span.to - span.from)}, RSS went from ${bytes(history.rss_bytes[span.first])} `,
			`to ${bytes(history.rss_bytes[span.last])}: `, element("b", {}, signed(bytes)(change)),
			change !== 0 && `, or ${signed(rate)(change / (span.to - span.from))}`, "."),
		element("div", "halves",
			movers("Terms that changed most", Object.entries(history.ledger).map(([term, curve]) => [term, span.change(curve)])),
			movers("Sources that changed most", recording.sites.map(site => [siteLink(view, site), span.change(site.curve)]))),
		note("The verdict above is of the whole report. For this window's own:"),
		command(`${recording.window_command} --from ${from}s --to ${to}s`),
	];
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
