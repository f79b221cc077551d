-- What RECKON runs for a ruler that cannot write a script: a guided model, or a scripted one.
if #ledger == 0 then return "The ledger is still empty." end
local first, last, hungry = ledger[1], ledger[#ledger], 0
for _, year in ipairs(ledger) do
    if year.hunger > 0 then hungry = hungry + 1 end
end
return string.format("From year %d to year %d the people went from %d to %d, and the stores from %.0f to %.0f. Hungry years: %d.",
    first.year, last.year, first.population, last.population, first.food, last.food, hungry)
