-- A game's world fills for an event. Then most entities leave, and the rest pin their slabs.
math.randomseed(tonumber(arg[1]))
local peak = tonumber(arg[2])
local entities, spawned, thinned = {}, 0, false
local padding = string.rep("s", 280)

local function thin()
	local staying = {}
	for _, state in ipairs(entities) do
		if math.random() < 0.08 then staying[#staying + 1] = state end
	end
	entities, thinned = staying, true
	collectgarbage()
end

for line in io.lines() do
	local progress = tonumber(line)
	while spawned < peak * math.min(1, progress / 0.25) do
		spawned = spawned + 1
		entities[spawned] = padding .. spawned
	end
	if progress > 0.35 and not thinned then thin() end
	for _ = 1, math.min(20, #entities) do
		local _ = entities[math.random(#entities)]:sub(-6)
	end
end
