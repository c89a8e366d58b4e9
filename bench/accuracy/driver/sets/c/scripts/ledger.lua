-- Replays a ledger with the collector stopped, and keeps only its closing entry. That entry lies
-- at the top of the heap, so glibc cannot lower the break when all the others are collected.
math.randomseed(tonumber(arg[1]))
local total, read_by = tonumber(arg[2]), 0.2 + 0.15 * math.random()
local padding = string.rep("m", 700)
local newest, count, closing = nil, 0, nil

collectgarbage("stop")
for line in io.lines() do
	local progress = tonumber(line)
	while count < total * math.min(1, progress / read_by) do
		count = count + 1
		newest = { padding:sub(1, math.random(150, #padding)), newest }
	end
	if count == total and not closing then
		closing, newest = newest[1] .. padding, nil
		collectgarbage()
		collectgarbage("restart")
	end
	for _ = 1, closing and math.random(30) or 0 do
		local _ = closing:sub(1, math.random(50, 200)):upper()
	end
end
-- This leaves the state open, and so the heap as it is.
os.exit(true)
