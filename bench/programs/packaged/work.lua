-- Runs an interpreter that is written in assembly, with coroutines, errors and calls into C.
local ffi = require("ffi")
ffi.cdef("int atoi(const char *text);")

local next_number = coroutine.wrap(function()
  local seed = 1
  while true do
    seed = seed * 48271 % 2147483647
    coroutine.yield(seed)
  end
end)

local names, sum = {}, 0
for i = 1, 100000 do
  local number = next_number()
  local _, name = pcall(function()
    return number % 8 == 0 and error("eighth", 0) or tostring(number):gsub("[0-4]+", "#")
  end)
  names[i], sum = name, sum + ffi.C.atoi(name)
end
table.sort(names)
print(sum, #table.concat(names), names[50000])
