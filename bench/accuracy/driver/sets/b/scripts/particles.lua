-- Moves particles for as many seconds as it is told. Every sum and product makes a new table.
local function add(a, b) return { a[1] + b[1], a[2] + b[2] } end
local function scale(a, factor) return { a[1] * factor, a[2] * factor } end

local positions, wind = {}, { 0.5, 0.1 }
for i = 1, 2000 do positions[i] = { i, -i } end

for line in io.lines() do
	local deadline = os.time() + tonumber(line)
	while os.time() < deadline do
		for i, position in ipairs(positions) do
			positions[i] = add(position, scale(wind, 0.01))
		end
	end
end
