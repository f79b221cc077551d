-- The environment of a ruler's script. It leaves out pcall, which could catch the step limit's error;
-- anything that can run without end inside C, where steps are not counted; and anything that shows an
-- address or a hash order, since those differ from run to run.
local format, find = string.format, string.find
local function shown(value)
    local kind = type(value)
    return (kind == 'table' or kind == 'function') and kind or value
end
for name in pairs(string) do
    if name ~= 'sub' and name ~= 'len' then string[name] = nil end
end
function string.format(pattern, ...)
    local values = table.pack(...)
    for at = 1, values.n do values[at] = shown(values[at]) end
    assert(#pattern < 400 and not find(pattern, '%%[-%d]*p'), 'that format is not allowed')
    return format(pattern, table.unpack(values, 1, values.n))
end
math.random, math.randomseed = nil, nil
local function ordered_pairs(map)
    local keys, at = {}, 0
    for key in pairs(map) do keys[#keys + 1] = key end
    table.sort(keys, function(a, b)
        if type(a) == type(b) then return a < b end
        return type(a) < type(b)
    end)
    return function() at = at + 1; return keys[at], map[keys[at]] end
end
return {
    ipairs = ipairs, pairs = ordered_pairs, tonumber = tonumber, type = type, math = math, string = string,
    tostring = function(value) return tostring(shown(value)) end,
    table = { concat = table.concat, insert = function(list, item) list[#list + 1] = item end },
}
