// A service that remembers every reply that it has made. It runs for five seconds.
import { setTimeout } from 'node:timers/promises';

const replies = new Map();

function rememberReply(number) {
	replies.set(number, new Array(200).fill(number));
}

for (let number = 0; number < 25000; number++) {
	rememberReply(number);
	if (number % 50 === 0)
		await setTimeout(10);
}
