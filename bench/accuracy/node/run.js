// node run.js SCENARIO [SECONDS [SCALE]] plays one scenario. SCALE, near 1, varies its amounts.
"use strict";

const scenarios = { ...require("./holding.js"), ...require("./churning.js"), ...require("./production.js") };

scenarios[process.argv[2]]();
