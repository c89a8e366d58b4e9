// The processes that were recorded together.

const PROCESSES_SHOWN = 8;

/** @param {Verdict} verdict */
function familyCard({ processes, process }) {
	const growing = processes.filter(row => row.present && row.bytes_per_second > 0);

	return processes.length > 1 && card(`${processes.length} processes, worst first`,
		growing.length > 1 && element("p", "lead",
			`${growing.length} of them grow, by ${rate(sumOf(growing, row => row.bytes_per_second))} together.`),
		new Table({ label: "Processes", rows: processes, most: PROCESSES_SHOWN, columns: [
			{ name: "Process", kind: "text", cell: row => [element("b", {}, row.program), ` pid ${row.pid} `,
				row === processes[0] && element("span", "aside unbroken", "(this report)")] },
			{ name: "Verdict", kind: "label", cell: row => badge(row.verdict) },
			figureColumn("RSS", row => row.rss_bytes, bytes),
			figureColumn("Growth", row => row.bytes_per_second, value => (value ? signed(rate)(value) : "none"), "What is expected to go on, which growth with the load is not"),
			{ name: "Recording", kind: "label", cell: row => row.recording.split("/").at(-1) },
		] }).root,
		note(prose(`The figures, charts and sites are of process ${process.pid} only. For another's, run \`heapwhy report --alone\` on its recording.`)));
}
