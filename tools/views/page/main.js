// Puts the page together, and keeps it fitted to the theme, the window and the printer.

const NO_CHARTS = "This report has no charts, because heapwhy was built without them. To add them, install npm, " +
	"run `make charts` in heapwhy's build directory, and write the report again.";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {boolean | undefined} The reader's choice, over the system's. */
let choseDark;

function applyTheme() {
	const { classList, dataset } = document.documentElement;

	dataset.theme = (choseDark ?? prefersDark.matches) && !classList.contains("printing") ? "dark" : "light";
	refreshDrawings();
}

/** @param {boolean} printing */
function fitToPaper(printing) {
	document.documentElement.classList.toggle("printing", printing);
	applyTheme();
}

function themeButton() {
	return element("button", { type: "button", "aria-label": "Switch between light and dark", title: "Light or dark", onclick() {
		choseDark = document.documentElement.dataset.theme !== "dark";
		applyTheme();
	} }, "◐");
}

/** @param {Documented} report @param {number} chosen */
function recordingChooser(report, chosen) {
	const list = element("select", { id: "recording", "aria-label": "Recording", onchange() {
		forgetChoices();
		remember("recording", list.selectedIndex > 0 && String(list.selectedIndex + 1));
		showReport(report);
		byId("recording").focus();
	} }, report.recordings.map(({ name, verdict }, index) =>
		element("option", { selected: index === chosen }, `${name}: ${headlineCauses(verdict).join(" + ")}`)));

	return report.recordings.length > 1 && list;
}

/** @param {Documented} report @param {Recording} recording @returns {View} */
function viewOf(report, recording) {
	const sitesByKey = new Map();

	for (const site of recording.sites)
		sitesByKey.set(siteKey(site), [...sitesByKey.get(siteKey(site)) ?? [], site]);
	return {
		report,
		recording,
		span: rememberedSpan(recording),
		sitesByKey,
		showSite() {},
		showMapping() {},
	};
}

/** @param {Documented} report */
function showReport(report) {
	// All but the comparison is of one recording.
	const chosen = rememberedIndex("recording", report.recordings.map((_, index) => String(index + 1)), 0);
	const view = report.recordings.length > 0 && viewOf(report, report.recordings[chosen]);
	const main = byId("main");

	fill(main,
		!HAS_CHARTS && element("p", { id: "no-charts", class: "card" }, prose(NO_CHARTS)),
		view ? [verdictSection(view), memorySection(view), sourcesSection(view), fragmentationSection(view), churnSection(view)]
			: element("h1", {}, "Allocator settings, by experiment"),
		comparisonSection(report),
		view && nextSection(view));
	fill(byId("contents"), [...main.querySelectorAll("section")].map(({ id, dataset }) =>
		element("a", { href: `#${id}` }, dataset.title)));
	fill(byId("controls"), report.served && element("a", { href: "../" }, "← All recordings"),
		view && windowChip(view.span), recordingChooser(report, chosen), themeButton());
	fill(byId("colophon"), `Made by ${report.generator}. This page fetches nothing.`);
	if (view)
		document.title = `${view.recording.verdict.process.program ?? view.recording.name}: ${headlineCauses(view.recording.verdict).join(" + ")} · heapwhy`;
	refreshDrawings();
}

byId("licences").hidden = !HAS_CHARTS;
applyTheme();
const documented = JSON.parse(byId("data").textContent ?? "");
followAddress(() => showReport(documented));
new ResizeObserver(() => requestAnimationFrame(refreshDrawings)).observe(byId("main"));
prefersDark.addEventListener("change", applyTheme);
matchMedia("print").addEventListener("change", event => fitToPaper(event.matches));
addEventListener("beforeprint", () => fitToPaper(true));
addEventListener("afterprint", () => fitToPaper(false));
