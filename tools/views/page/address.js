// The reader's choices are kept after the address's #, so that a reload or a link shows the same view.

function choicesInAddress() {
	return new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
}

let choices = choicesInAddress();

function writeAddress() {
	try {
		history.replaceState(null, "", choices.size > 0 ? `#${choices}` : location.href.split("#")[0]);
	} catch {
		// A browser refuses in a sandboxed frame, or when it is asked too often. The page still works.
	}
}

/** With no value, or an empty one, the choice is the usual one again. @param {string} name @param {...(string | false)} values */
function remember(name, ...values) {
	const before = String(choices);

	choices.delete(name);
	for (const value of values)
		if (value)
			choices.append(name, value);
	if (String(choices) !== before)
		writeAddress();
}

/** Which of these the address names. @param {string} name @param {string[]} values @param {number} usual */
function rememberedIndex(name, values, usual) {
	const index = values.indexOf(choices.get(name) ?? "");

	return index < 0 ? usual : index;
}

/** Drops every choice, since each is of one recording. */
function forgetChoices() {
	choices = new URLSearchParams();
	writeAddress();
}

/** Shows the view now, and again whenever the address comes to name another. @param {() => void} show */
function followAddress(show) {
	const scroll = () => document.getElementById(choices.get("at") ?? "")?.scrollIntoView();
	const follow = () => {
		// A link within the page has taken the place of the choices, which still stand.
		if (location.hash && !location.hash.includes("=")) {
			choices.set("at", location.hash.slice(1));
			writeAddress();
		} else {
			choices = choicesInAddress();
			show();
		}
		scroll();
	};

	show();
	if (location.hash && choices.size === 0)
		follow();
	else
		scroll();
	addEventListener("hashchange", follow);
}
