// The page, as a reader uses it. Its figures are held against the other commands' JSON.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { disagreementsIn } from "./agreement.mjs";
import {
	MARKUP, alter, assertShows, cell, cleanUp, drag, figure, json, pixelsOf, quantityIn, rowsOf, save, sh, shownWindow, siteNames,
	startBrowsers, typeWindow, withPage,
} from "./support.mjs";

let verdict, history, tuned;

before(async () => {
	await sh(`cc -O2 -g -fno-optimize-sibling-calls -DHEAPWHY_OPTIONAL -I"$SOURCE" "$SOURCE"/tests/product/hosts/reported.c -o host
		objcopy --strip-debug --redefine-sym journal_append='${MARKUP}' host 'odd<b>host'`);
	await Promise.all([
		sh(`heapwhy run --quiet --conf 'tag.build:${MARKUP}' -o app.hw -- ./host`),
		sh('heapwhy run --quiet -o node.hw -- node "$SOURCE"/tests/report/churning.js'),
		sh("heapwhy run --quiet --scan -o scanned.hw -- ./host"),
		sh("heapwhy run --quiet -o fixed.hw -- ./host fixed"),
		sh("heapwhy run --quiet -o '<i>odd.hw' -- './odd<b>host'"),
	]);
	// Not beside the runs above, whose verdicts need their share of the processors.
	await Promise.all([
		startBrowsers(),
		sh(`cc -O2 -g "$SOURCE"/examples/fragmenting.c -o fragmenting; heapwhy run --quiet -o fragmenting.hw -- ./fragmenting`),
		sh(`cc -O2 -g -pthread -D_GNU_SOURCE -I"$SOURCE" "$SOURCE"/tests/product/hosts/mapper.c -o mapper
			heapwhy run --quiet -o mapper.hw -- ./mapper mappings 3`),
		sh('heapwhy run --quiet -o python.hw -- python3 "$SOURCE"/tests/report/forking.py'),
	]);
	// It takes some seconds, most of them asleep, so it runs beside the first tests.
	tuned = sh(`cc -O2 "$SOURCE"/tests/product/hosts/tunable.c -o tunable
		heapwhy tune --json --quiet --runs 1 --try no_such_key:1 --load './tunable ask' \
			--throughput '[0-9,.]+ requests' --latency 'p99 ([^ ]+)' -- ./tunable serve 50 >tune.json`);
	tuned.catch(() => {});
	await sh("heapwhy report --limit 200M -o app.html app.hw");
	verdict = await json("heapwhy verdict --json --limit 200M app.hw");
	({ history } = (await json("heapwhy report --json app.hw")).recordings[0]);
});
after(() => Promise.allSettled([tuned]).then(cleanUp));

test("the verdict and the ledger are the JSON's", () => withPage("app.html", async page => {
	assert.deepEqual(await page.locator("#contents a").allTextContents(),
		["Verdict", "Memory over time", "Sources", "Fragmentation", "Churn", "Next steps"]);
	assert.equal(await page.locator("h1").textContent(), `leak ${verdict.summary.replaceAll("`", "")}`);
	assert.equal(await figure(page, "Confidence").textContent(), verdict.confidence);
	assert.equal(await figure(page, "Shape").textContent(), verdict.shape);
	await assertShows(figure(page, "Growth"), verdict.processes[0].bytes_per_second);
	await assertShows(figure(page, "RSS"), verdict.rss_bytes);
	await assertShows(figure(page, "Limit"), 200 * 2 ** 20);
	await assertShows(figure(page, "Time left"), verdict.limit.seconds_left);
	await assertShows(figure(page, "Virtual"), verdict.virtual_bytes);
	await assertShows(figure(page, "Non-heap"), verdict.ledger.stacks + verdict.ledger.other_anonymous + verdict.ledger.files);
	for (const [term, bytes] of Object.entries(verdict.ledger).filter(([name, value]) => value && name !== "untouched"))
		await assertShows(page.locator(`[data-term="${term}"] td`).first(), bytes);
	assert.deepEqual(await page.locator(".finding h3 .badge").allTextContents(), verdict.findings.map(finding => finding.class));
	assert.match(await page.locator("#memory figcaption").textContent(), /operations/);

	const area = term => history.ledger[term].reduce((sum, bytes, at) =>
		sum + bytes * (history.seconds[at] - (history.seconds[at - 1] ?? 0)), 0);
	const live = await pixelsOf(page, "--live"), waste = await pixelsOf(page, "--slab_waste");
	const share = area("slab_waste") / area("live");
	assert.ok(live > 5000 && share > 0 && Math.abs(waste / live - share) < 0.01 + share / 3,
		`${waste} pixels of waste to ${live} of live, for a share of ${share}`);
}));

test("the figures of a report agree with one another", async () => {
	const paths = (await sh('ls {app,node,scanned,fixed,fragmenting,mapper,python}.hw "$SOURCE"/tests/{corpus,fixtures}/*.hw')).trim().split("\n");

	for (const path of paths)
		assert.deepEqual(disagreementsIn((await json(`heapwhy report --json '${path}'`)).recordings[0]), [], path);
});

test("the time left is to the limit that comes first", async () => {
	await sh("heapwhy report -o heap.html node.hw");
	for (const [seconds, words] of [[30, /30.0 s.*until JavaScript's heap is full/], [90, /60.0 s|1.0 min/]]) {
		await alter("heap.html", "limits.html", ({ verdict: altered }) => {
			altered.javascript.seconds_left = seconds;
			altered.limit = { bytes: 2 ** 30, throttles: false, swap_bytes: 0, headroom_bytes: 2 ** 26, seconds_left: 60 };
		});
		await withPage("limits.html", async page => assert.match(await page.locator('[data-figure="Time left"]').textContent(), words));
	}
});

test("built without npm, the page says how to add its charts, and has their figures", async () => {
	// The build's own rules, in a tree that has nothing fetched, with an npm that fails.
	await sh(`mkdir -p bare/bin && cd bare && ln -s /bin/false bin/npm && mkdir -p source/tools/views
		cp -r "$SOURCE"/tools/views/page source/tools/views && rm -rf source/tools/views/page/{vendor,embedded_page.c}
		cp "$SOURCE"/package*.json source
		PATH=$PWD/bin:$PATH MAKEFLAGS= make -s -f "$BUILD"/Makefile -o "$BUILD"/Makefile srcdir=source VPATH=source \\
			tools/views/page/embedded_page.c 2>notice
		echo 'int puts(const char *); int main(void) { puts(hw_report_page); }' | cat tools/views/page/embedded_page.c - | cc -xc - -o print`);
	assert.match(await sh("cat bare/notice"), /without the report's charts.* charts$/m);
	const data = (await sh("cat app.html")).match(/type="application\/json">(.*)<\/script>/)[1];
	save("bare.html", (await sh("bare/print")).replace("@DATA@", () => data));

	await withPage("bare.html", async page => {
		assert.match(await page.locator("#no-charts").textContent(), /install npm, run make charts/);
		assert.equal(await page.locator(".chart, #flame").count(), 0);
		await assertShows(page.locator('[data-term="live"] td').first(), verdict.ledger.live);
		await assertShows(figure(page, "Resident"), verdict.rss_bytes);
		assert.ok((await siteNames(page)).includes("journal_append"));
		await page.locator("button.mark").first().click();
		assert.match(await page.locator("#window").textContent(), /Sources that changed most/);
	});
});

test("sites, size classes and churn are the JSON's", () => withPage("app.html", async page => {
	const [{ sites }, { bins }, { groups }] = await Promise.all(["sites", "bins", "churn --group module"]
		.map(command => json(`heapwhy ${command} --json --to ${history.seconds.at(-1) + 5e-7}s app.hw`)));

	for (const name of ["journal_append", "session_new", "parse_request"]) {
		const site = sites.find(each => each.function === name);

		for (const column of ["Live", "Growth", "Pinned", "Peak", "Allocated"])
			await assertShows(cell(rowsOf(page, "Sites").filter({ hasText: name }), column), site[`${column.toLowerCase()}_bytes`]);
	}
	const worst = rowsOf(page, "Size classes").first();
	await assertShows(cell(worst, "Class"), 320);
	await assertShows(cell(worst, "Waste"), bins[0].waste_bytes);
	await assertShows(cell(worst, "Utilization"), bins[0].utilization);
	assert.match(await cell(worst, "Pinned by").textContent(), /session_new/);
	await assertShows(cell(rowsOf(page, "Churn").first(), "Bytes"), groups[0].bytes_per_second);
	await assertShows(cell(rowsOf(page, "Churn").first(), "Short-lived"), groups[0].short_lived_share);
	const shares = await page.locator("table[aria-label='Allocated bytes by lifetime'] td:last-child").allTextContents();
	assert.ok(Math.abs(shares.reduce((sum, share) => sum + (parseFloat(share) || 0), 0) - 100) < 4, shares.join());
}));

test("sites sort, are found by their stacks, and open", () => withPage("app.html", async page => {
	const sortBy = name => page.locator("#sites thead").getByRole("button", { name }).click();

	assert.equal((await siteNames(page))[0], "journal_append");
	await sortBy("Pinned");
	assert.equal((await siteNames(page))[0], "session_new");
	await sortBy("Allocated");
	assert.equal((await siteNames(page))[0], "parse_request");
	await page.keyboard.press("Enter");
	assert.equal(await page.locator("#sites th[aria-sort]").getAttribute("aria-sort"), "ascending");
	assert.notEqual((await siteNames(page))[0], "parse_request");

	await page.getByLabel("Search sites").fill("SESSION_");
	assert.deepEqual(await siteNames(page), ["session_new"]);
	await page.getByLabel("Search sites").fill("_start");
	assert.ok((await siteNames(page)).includes("journal_append"));
	await page.getByLabel("Search sites").fill("(no such");
	assert.deepEqual(await siteNames(page), []);

	await page.locator(".finding .link").first().click();
	assert.deepEqual((await page.locator("#sites .stack .function").allTextContents()).slice(0, 2), ["journal_append", "main"]);
}));

test("a dragged window zooms every chart, ranks the sites anew and gives its command", () => withPage("app.html", async page => {
	const expiry = verdict.marks[0].seconds / verdict.seconds;
	const windows = () => page.locator(".chart").evaluateAll(charts =>
		[...new Set(charts.map(({ dataset }) => `${dataset.from} ${dataset.to}`))]);
	const [whole] = await windows();
	const liveBefore = await pixelsOf(page, "--live");

	await drag(page, expiry - 0.12, expiry + 0.12);
	await page.mouse.move(0, 0);
	const zoomed = await windows();
	const [from, to] = zoomed[0].split(" ").map(Number);
	assert.equal(zoomed.length, 1);
	assert.ok(from < verdict.marks[0].seconds && verdict.marks[0].seconds < to && to - from < 0.5 * verdict.seconds);
	assert.notEqual(await pixelsOf(page, "--live"), liveBefore);

	const first = rowsOf(page, "Sites").first();
	assert.match(await first.textContent(), /session_new/);
	assert.ok(Math.abs(quantityIn(await cell(first, "In window").textContent()).value / (-300 * 100000 * 15 / 16) - 1) < 0.1);

	const own = await json(`${await page.locator("#window .command code").textContent()} --json`);
	assert.ok(Math.abs(own.from_seconds - from) < 0.002 && Math.abs(own.seconds - (to - from)) < 0.003);
	await assertShows(page.locator('[data-term="rss"] td').first(), own.rss_bytes);

	await page.getByRole("button", { name: "Reset" }).click();
	assert.deepEqual(await windows(), [whole]);
	assert.equal((await siteNames(page))[0], "journal_append");
}));

test("the keyboard selects a window and walks the flame graph", () => withPage("app.html", async page => {
	const chart = page.locator("#memory .chart").first();
	const from = async () => Number(await chart.getAttribute("data-from"));

	await chart.focus();
	for (const key of ["Home", "Shift+ArrowRight", "ArrowRight", "["])
		await page.keyboard.press(key);
	assert.equal(await from(), history.seconds[11]);
	await page.keyboard.press("Escape");
	assert.equal(await page.locator("#window").textContent(), "");
	await page.getByRole("button", { name: "expire" }).press("Enter");
	assert.ok(Math.abs(await from() - verdict.marks[0].seconds) < 0.3);

	await page.locator(".flame").focus();
	for (let depth = 0; depth < 8; depth++)
		await page.keyboard.press("ArrowDown");
	assert.match(await page.locator("#flame .status").textContent(), /^journal_append: /);
}));

test("the flame graph switches between its four weights", () => withPage("app.html", async page => {
	const widths = () => page.locator(".flame g").evaluateAll(frames =>
		Object.fromEntries(frames.map(frame => [frame.getAttribute("name"), Number(frame.getAttribute("width"))])));

	for (const [weight, widest] of [["Live", "journal_append"], ["Pinned", "session_new"], ["Allocated", "parse_request"], ["Growth", "journal_append"]]) {
		await page.locator("#flame").getByRole("button", { name: weight }).click();
		const frames = await widths();
		assert.ok(frames[widest] > 0.45 * frames.all, `${weight}: ${JSON.stringify(frames)}`);
	}
	await page.getByLabel("Highlight functions").fill("journal_(");
	assert.match(await page.locator("#flame .status").textContent(), /have 0 B/);
	await page.getByLabel("Highlight functions").fill("journal_");
	assert.ok(quantityIn(await page.locator("#flame .status").textContent()).value > 30e6);
}));

test("markup in a path, mark, label or tag is shown as text", () => withPage("app.html", async page => {
	await page.locator("#churn").getByRole("button", { name: "Label" }).click();
	await rowsOf(page, "Sites").filter({ hasText: "hold_under_markup" }).getByRole("button").click();
	for (const place of [".run", ".window-tools", "#sites .stack", "#churn tbody", "#next"])
		assert.ok((await page.locator(place).first().textContent()).includes(MARKUP), place);
	assert.equal(await page.locator("img").count(), 0);
}));

test("markup in a symbol, program or file name is shown as text", async () => {
	await sh("heapwhy report -o odd.html '<i>odd.hw'");
	await withPage("odd.html", async page => {
		await page.locator('.flame g[name^="</script>"] rect').hover();
		for (const place of ["h1", "#sites", ".flame", "#flame .status"])
			assert.ok((await page.locator(place).textContent()).includes(MARKUP), place);
		assert.match(await page.locator(".run").textContent(), /odd<b>host.*<i>odd\.hw/);
		assert.equal(await page.locator("img, i").count(), 0);
	});
});

test("the page's policy forbids fetching, and it carries its libraries' licences", () => withPage("app.html", async page => {
	const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");

	assert.match(policy, /^default-src 'none'; script-src 'sha256-[\w+/=]{44}'; /);
	assert.equal(await page.locator("[src], link, a:not([href^='#'])").count(), 0);
	assert.match(await page.locator("footer").textContent(), /== d3-flame-graph \d.*Apache License.*== uplot \d.*MIT/s);
}));

test("dark follows the system, and paper is light", () => withPage("app.html", async page => {
	const background = () => page.locator(".card").first().evaluate(card => getComputedStyle(card).backgroundColor);

	assert.notEqual(await background(), "rgb(255, 255, 255)");
	assert.ok(await pixelsOf(page, "--live") > 5000);
	await page.emulateMedia({ media: "print" });
	await page.waitForSelector(":root[data-theme=light]");
	assert.equal(await background(), "rgb(255, 255, 255)");
	assert.ok(await pixelsOf(page, "--live") > 5000);
	assert.ok(await page.evaluate(() => {
		dispatchEvent(new Event("afterprint"));
		dispatchEvent(new Event("beforeprint"));
		return document.querySelector(".flame rect").getBoundingClientRect().width > 500 &&
			document.querySelector(".flame div").textContent === "all";
	}), "the flame graph is whole as soon as printing begins");
	await page.emulateMedia({ media: "screen" });
	await page.waitForSelector(":root[data-theme=dark]");
	await page.getByLabel("Switch between light and dark").click();
	assert.equal(await background(), "rgb(255, 255, 255)");
}, { colorScheme: "dark" }));

test("at any width, names stay whole, and their lines and the sorted column are in sight", async () => {
	await alter("app.html", "long.html", ({ sites }) => {
		for (const site of sites)
			Object.assign(site, { function: `storage::WriteAheadJournal::${site.function}`, file: `/${"a/long/way/down/".repeat(6)}journal.cc`, line: 1234 });
	});
	await withPage("long.html#from=0.5&to=2", async page => {
		for (const width of [380, 640, 830, 1280]) {
			await page.setViewportSize({ width, height: 800 });
			await page.waitForFunction(wanted => innerWidth === wanted && document.documentElement.scrollWidth <= wanted, width);
			assert.deepEqual(await page.evaluate(() => {
				const hidden = [...document.querySelectorAll("[data-sorted], [aria-sort], #sites .line, #sites .file")].filter(part => {
					const box = part.getBoundingClientRect(), room = (part.closest("[data-column]:not([data-sorted])") ?? part.closest(".scroller")).getBoundingClientRect();

					return box.width === 0 || box.right > room.right + 1 || box.bottom > room.bottom + 1 || part.scrollWidth > part.clientWidth + 1;
				});
				const broken = [...document.querySelectorAll("#sites .function")].flatMap(name => [...name.childNodes]).filter(part => {
					const range = new Range();

					range.selectNodeContents(part);
					return new Set([...range.getClientRects()].filter(box => box.width > 0).map(box => box.top)).size > 1;
				});

				return [...hidden, ...broken].map(part => part.textContent);
			}), [], `at ${width} pixels`);
		}
	});
});

/** The ends of the shortest stretch in which a curve makes most of its greatest rise. */
function steepest(seconds, curve) {
	const rise = Math.max(...curve.map((value, at) => value - Math.min(...curve.slice(0, at + 1))));
	const stretches = curve.flatMap((start, from) => {
		const to = curve.findIndex((value, at) => at > from && value - start > 0.6 * rise);

		return to < 0 ? [] : [{ from: seconds[from], to: seconds[to] }];
	});

	return stretches.sort((one, other) => (one.to - one.from) - (other.to - other.from))[0];
}

const movers = page => page.locator('[aria-label="Sources that changed most"] li');

test("a window on a jump in waste names who pins it", async () => {
	const [{ history: { seconds, ledger }, sites, bins }] = (await json("heapwhy report --json fragmenting.hw")).recordings;
	const { from, to } = steepest(seconds, ledger.slab_waste);

	for (const site of sites)
		assert.ok(Math.abs((site.pinned_curve?.at(-1) ?? 0) - site.pinned_bytes) <= 1, site.function);
	for (const bin of bins)
		assert.equal(bin.curve.at(-1), bin.utilization, `the curve of the ${bin.size} B class`);
	await sh("heapwhy report -o fragmenting.html fragmenting.hw");
	await withPage(`fragmenting.html#from=${from}&to=${to}`, async page => {
		assert.match(await movers(page).filter({ hasText: "that its blocks pin" }).first().textContent(), /^session_new .*\+\d/);
		assert.match(await cell(rowsOf(page, "Sites").filter({ hasText: "session_new" }), "In window").textContent(), /\+[\d.]+ MiB pinned/);
	});
});

test("a window on growing mappings names their owner, which the search finds too", async () => {
	const [{ history: { seconds, ledger }, mappings }] = (await json("heapwhy report --json mapper.hw")).recordings;
	const { from, to } = steepest(seconds, ledger.other_anonymous);
	const { curve } = mappings.find(({ owner }) => owner?.function === "lose_mapping");

	await sh("heapwhy report -o mapper.html mapper.hw");
	await withPage(`mapper.html#from=${from}&to=${to}`, async page => {
		assert.match(await movers(page).first().textContent(), /^lose_mapping /);
		await assertShows(movers(page).first().locator(".amount"), curve[seconds.indexOf(to)] - curve[seconds.indexOf(from)]);
		await page.getByLabel("Search sites").fill("LOSE_map");
		assert.deepEqual(await rowsOf(page, "Mappings").locator(".function").allTextContents(), ["lose_mapping"]);
		await page.getByLabel("Search sites").fill("(no such");
		await movers(page).first().getByRole("button").click();
		assert.match(await page.locator("#mappings .stack .own").textContent(), /^lose_mapping /);
	});
});

test("a change that no source explains is not put on a bystander", async () => {
	await alter("app.html", "unowned.html", ({ history: { ledger } }) => (ledger.huge_pages = ledger.huge_pages.map((_, at) => at * 2 ** 32)));
	await withPage("unowned.html#from=0.5&to=2", async page => {
		assert.equal(await movers(page).count(), 0);
		assert.match(await page.locator("#window").textContent(), /No recorded site or mapping accounts for most of the change in “unused huge pages”/);
	});
});

test("memory that was never touched is no part of RSS, and an unseen heap has no figures", async () => {
	await sh(`echo 'int main(void) { void *volatile p = malloc(1 << 28); memset(p, 1, 1 << 24); for (int i = 0; i < 12; i++) { p = malloc(9); usleep(1e5); } }' >sparse.c
		flags='-include stdlib.h -include string.h -include unistd.h'; cc $flags sparse.c -o sparse; cc $flags -static sparse.c -o static
		for name in sparse static; do (heapwhy run --quiet -o $name.hw -- ./$name && heapwhy report -o $name.html $name.hw) & done; wait`);
	await withPage("sparse.html", async page => {
		const live = page.locator('[data-term="live"]');

		assert.equal(await live.locator("th").textContent(), "live data");
		assert.ok(Math.abs(quantityIn(await live.locator("td").first().textContent()).value / 2 ** 24 - 1) < 0.2);
		assert.match(await page.locator("#memory").textContent(), /2\d\d MiB more is allocated but has never been touched/);
	});
	await withPage("static.html", async page => {
		assert.match(await page.locator("#fragmentation").textContent(), /its fragmentation is not known/);
		assert.doesNotMatch(await page.locator("#sources").textContent(), /attach/);
	});
});

test("typed ends give that window, wherever the last one was", () => withPage("app.html", async page => {
	const [a, b, c, d] = [2, 4, 6, 8].map(tenths => history.seconds[Math.floor(history.seconds.length * tenths / 10)]);

	for (const ends of [{ from: a, to: b }, { from: c, to: d }, { to: b, from: a }]) {
		await typeWindow(page, ends);
		assert.deepEqual(await shownWindow(page), [ends.from, ends.to]);
	}
}));

test("the address keeps the view, for a reload and for a link", () => withPage("app.html", async page => {
	const view = async () => [await shownWindow(page), await page.getByLabel("Search sites").inputValue(),
		await page.locator("#sites").textContent(), await page.locator('[aria-pressed="true"], #flame .status').allTextContents()];
	const usual = await view();

	await typeWindow(page, { from: history.seconds[5], to: history.seconds.at(-5) });
	await page.locator("#sites thead").getByRole("button", { name: "Peak" }).click();
	await page.getByLabel("Search sites").fill(MARKUP);
	await rowsOf(page, "Sites").first().getByRole("button").click();
	await page.locator("#flame").getByRole("button", { name: "Pinned" }).click();
	await page.locator("#churn").getByRole("button", { name: "Label" }).click();
	await page.locator("#contents").getByRole("link", { name: "Churn" }).click();
	await page.waitForFunction(() => location.hash.includes("at=churn"));
	const chosen = await view(), hash = await page.evaluate(() => location.hash);
	const paste = text => page.evaluate(wanted => new Promise(done => {
		addEventListener("hashchange", () => done(), { once: true });
		location.hash = wanted;
	}), text);

	assert.doesNotMatch(hash, /[<> ]/);
	await page.reload();
	assert.deepEqual(await view(), chosen);
	await paste("recording=9&from=soon&to=&sites.sort=-Over+time&sites.open=%&flame.by=__proto__&at=%3Cimg");
	assert.deepEqual(await view(), usual);
	await paste(hash);
	assert.deepEqual(await view(), chosen);
	assert.equal(await page.locator("img").count(), 0);
}));

test("a leak behind a larger finding that has levelled off is still the shape and the growth", async () => {
	await alter("app.html", "second.html", ({ verdict: altered }) => {
		altered.findings = [{ ...altered.findings[0], class: "fragmentation", shape: "plateau", bytes_per_second: 0 }, altered.findings[0]];
		Object.assign(altered, { verdict: "fragmentation", shape: "plateau" });
	});
	await withPage("second.html", async page => {
		assert.equal(await figure(page, "Shape").textContent(), verdict.findings[0].shape);
		await assertShows(figure(page, "Growth"), verdict.findings[0].bytes_per_second);
		await assertShows(page.locator(".finding h3 .aside").last(), verdict.findings[0].bytes_per_second);
		assert.match(await page.title(), /fragmentation \+ leak/);
	});
});

test("a site shows the ages of its blocks, which sum to what is live", async () => {
	const { ages, live_bytes: live } = (await json("heapwhy report --json app.hw")).recordings[0].sites.find(site => site.function === "journal_append");

	assert.ok(Math.abs(ages.reduce((sum, band) => sum + band.live_bytes, 0) - live) <= ages.length);
	await withPage("app.html", async page => {
		await page.locator(".finding .link").first().click();
		await assertShows(cell(page.locator(".ages"), "live_bytes").last(), ages.at(-1).live_bytes);
	});
});

test("a forked Python worker has its family, its frames and its arenas", async () => {
	const [{ verdict: { processes, arenas }, sites }] = (await json("heapwhy report --json python.hw")).recordings;

	assert.ok(sites.some(site => site.function === "remember"));
	await sh("heapwhy report -o python.html python.hw");
	await withPage("python.html", async page => {
		assert.equal(await rowsOf(page, "Processes").count(), processes.length);
		assert.ok((await rowsOf(page, "Processes").filter({ hasText: "this report" }).textContent()).includes(`pid ${processes[0].pid} `));
		assert.match(await page.locator(".finding .culprits li").first().textContent(), /^remember .*forking\.py:\d+.*← work$/);
		await assertShows(cell(rowsOf(page, "Arenas").first(), "Free"), Math.max(...arenas.map(arena => arena.slab_waste_bytes + arena.dirty_bytes)));
	});
});

test("a death, a passed peak, a limit that throttles, swap and a Java heap are each called what they are", async () => {
	await sh("heapwhy report -o heap.html node.hw");
	await alter("heap.html", "java.html", recording => {
		const { verdict: altered } = recording;

		Object.assign(altered, { java: altered.javascript, javascript: null, findings: [], peak_rss_bytes: 900 * 2 ** 20,
			peak: { passed: true, seconds: 1, sites: [], made_of: { bytes: 2 ** 29, term: "files", mapping: recording.mappings[0] } },
			limit: { bytes: 2 ** 30, throttles: true, swap_bytes: 2 ** 25, headroom_bytes: 2 ** 26, seconds_left: 60 } });
		Object.assign(altered.process, { kill_signal: 9, oom_killed: true });
	});
	await withPage("java.html", async page => {
		assert.match(await page.locator('[data-figure="Limit"]').textContent(), /64.0 MiB to spare, 32.0 MiB of it in swap; memory.high/);
		assert.match(await page.locator(".run").textContent(), /OOM-killed/);
		assert.match(await page.locator('[data-figure="Time left"]').textContent(), /it was killed/);
		assert.match(await page.locator("#verdict").textContent(), /RSS peaked at 900 MiB.*512 MiB of it was “code and files”, from /);
		assert.match(await page.locator("#collections").textContent(), /^Java heap.*Committed/);
		assert.doesNotMatch(await page.locator("#memory").textContent(), /JavaScript|Event-loop/);
	});
});

test("a served report leads back to the index", async () => {
	await alter("app.html", "served.html", (_, report) => (report.served = true));
	await withPage("served.html", async page =>
		assert.equal(await page.getByRole("link", { name: "All recordings" }).getAttribute("href"), "../"));
});

test("without scripts, the findings are there as text", () => withPage("app.html", async page => {
	assert.match(await page.locator("body").innerText(), /# Memory of `host`: leak\n/);
}, { javaScriptEnabled: false }));

test("an old recording, a moment's run and one that saw nothing all open", async () => {
	await sh(`heapwhy report -o old.html "$SOURCE"/tests/fixtures/version-1.hw
		heapwhy run --quiet -o brief.hw -- true; heapwhy report -o brief.html brief.hw
		echo 'int main(void) { return 0; }' | cc -static -xc - -o static
		heapwhy run --quiet -o static.hw -- ./static; heapwhy report -o static.html static.hw`);
	await withPage("old.html", async page => assert.ok((await siteNames(page)).length > 0));
	for (const name of ["brief.html", "static.html"])
		await withPage(name, async page => assert.match(await page.locator("h1").textContent(), /^inconclusive /));
});

test("later recordings are compared with the first as diff has it, and each can be chosen", async () => {
	const diff = await json("heapwhy diff --json app.hw fixed.hw");

	await sh("mkdir again; cp app.hw again; heapwhy report -o three.html app.hw fixed.hw again/app.hw");
	await withPage("three.html", async page => {
		assert.deepEqual(await page.locator(".comparison h3").allTextContents(),
			["goneapp.hw → fixed.hw", "unchangedapp.hw → again/app.hw"]);
		for (const [name, measure] of [["RSS", "rss"], ["Peak RSS", "peak"], ["CPU time", "cpu"]])
			for (const side of ["before", "after"])
				await assertShows(page.locator(`.comparison [data-figure="${name}"] .${side}`).first(), diff.measures[measure][side]);
		assert.equal(await page.locator('[data-figure="Throughput"]').count(), 2);
		const site = rowsOf(page, "Sites that changed").first();
		assert.match(await site.textContent(), /journal_append/);
		for (const column of ["Before", "After", "Change"])
			await assertShows(cell(site, column), diff.sites[0].live[`fair_${column.toLowerCase()}`]);

		const outcomes = () => page.locator(".outcome a").allTextContents();
		assert.deepEqual(await outcomes(), ["From app.hw to fixed.hw:", "From app.hw to again/app.hw:"]);
		await page.getByLabel("Recording", { exact: true }).selectOption({ index: 1 });
		await page.reload();
		assert.deepEqual(await outcomes(), ["From app.hw to fixed.hw:"]);
		assert.match(await page.locator("h1").textContent(), /^fragmentation /);
		await assertShows(figure(page, "RSS"), diff.after.rss_bytes);
	});
	assert.match(await sh("heapwhy report --format md app.hw fixed.hw"),
		/### From `app.hw` to `fixed.hw`: gone\n.*\| CPU time \|.*\| Throughput \|.*\| `journal_append` .*\| -4\d.\d MiB/s);
});

test("a result of tune gives memory, CPU time, latency and throughput, with or without a recording", async () => {
	await tuned;
	const { native, best_of_all: best, trials } = await json("cat tune.json");

	await sh("heapwhy report -o tune.html tune.json; heapwhy report -o both.html tune.json app.hw");
	for (const name of ["tune.html", "both.html"])
		await withPage(name, async page => {
			await assertShows(figure(page, "Steady RSS").locator(".before"), native.rss_bytes);
			await assertShows(figure(page, "Steady RSS").locator(".after"), best.rss_bytes);
			await assertShows(figure(page, "CPU time").locator(".after"), best.cpu_seconds);
			assert.equal(await figure(page, "throughput").textContent(), "12.5k → 12.5k");
			assert.equal(await figure(page, "latency").textContent(), "0.75 → 0.75");
			assert.equal(await rowsOf(page, "Trials").count(), trials.length);
			assert.match(await rowsOf(page, "Trials").filter({ hasText: "no_such_key" }).textContent(), /rejected/);
			assert.equal(await page.locator(".tuning .command code").first().textContent(), best.line_to_paste);
		});
	assert.ok((await sh("heapwhy report --format md tune.json")).includes(`\n${best.line_to_paste}\n`));
});

test("Node.js gets its scripts' churn, its collections and its heap's mappings", async () => {
	const { javascript, mappings } = await json("heapwhy verdict --json node.hw");

	await sh("heapwhy report -o node.html node.hw");
	await withPage("node.html", async page => {
		assert.equal(await cell(rowsOf(page, "Churn").first(), "Module").textContent(), "churning.js");
		assert.ok(javascript.collections.minor > 0);
		assert.equal(await figure(page, "Collections").textContent(), `${javascript.collections.minor} minor, ${javascript.collections.major} major`);
		await assertShows(figure(page, "Heap in use"), javascript.used_bytes);
		await assertShows(figure(page, "JavaScript heap"), javascript.resident_bytes);
		await assertShows(figure(page, "Paused"), javascript.pauses.share);
		assert.equal(await page.locator("#collections canvas:not(.swatch)").count(), 3);
		for (const column of ["Resident", "Growth"])
			await page.locator("#mappings thead").getByRole("button", { name: column }).click();
		await assertShows(cell(rowsOf(page, "Mappings").first(), "Growth"), Math.max(...mappings.map(each => each.growth_bytes)));
	});
	assert.match(await sh("heapwhy report --format md node.hw"), /`processData` in .*\*\*Collections:\*\* \d+ minor/s);
});

test("a scanned leak has its retainers, in the finding and at its site", async () => {
	const [{ retainers }] = (await json("heapwhy verdict --json scanned.hw")).findings;

	await sh("heapwhy report -o scanned.html scanned.hw");
	await withPage("scanned.html", async page => {
		assert.match(await page.locator(".finding .chain").first().textContent(), /^global journal.*journal_append/);
		await assertShows(page.locator(".finding .chain .root .callers").first(), retainers[0].bytes);
		await page.locator(".finding .chain .link").first().click();
		assert.match(await page.locator("#sites .chain").first().textContent(), /^global journal/);
		assert.match(await page.locator("#next").textContent(), /heapwhy run --scan/);
	});
	assert.match(await sh("heapwhy report --format md scanned.hw"), /Held by:\n\n1\. .*journal.*journal_append/);
});
