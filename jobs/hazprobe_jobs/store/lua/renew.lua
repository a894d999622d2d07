-- Say that a worker is up, and renew its children's leases. A step that has had its trial in a spare slot
-- makes way for the next newcomer. Returns the offers and, for each busy child: its pid, its step,
-- for how long it has had it, whether it still does, and for how long the whole job has computed.
local TRIAL_MILLISECONDS = 1000
local ABANDONED_SECONDS = 86400
local worker, slots, lease = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if slots > 0 then
  redis.call('HSET', WORKERS, worker, cjson.encode({slots = slots, expires = now + lease}))
else
  redis.call('HDEL', WORKERS, worker)
end
redis.call('EXPIRE', holdings_key(worker), ABANDONED_SECONDS)
dispatch()

local function must_make_way(holding)
  return is_in_spare_slot(step_name(holding.id, holding.index)) and now - holding.since >= TRIAL_MILLISECONDS
    and next_newcomer(slots_in_use())
end

local busy = {}
for _, pid in ipairs(redis.call('HKEYS', holdings_key(worker))) do
  local holding = cjson.decode(redis.call('HGET', holdings_key(worker), pid))
  local job = load(holding.id)
  local current = holds(job, holding.index, worker, pid)
  if current and slots > 0 and must_make_way(holding) then
    take_back(job, holding.index, false)
    dispatch()
    current = false
  end
  if current then
    book_time(job, holding.index)
    save(job)
    redis.call('ZADD', LEASES, now + lease, step_name(holding.id, holding.index))
  end
  table.insert(busy, {tonumber(pid), holding.id, tonumber(holding.index), now - holding.since,
    current and 1 or 0, current and job.spent or 0})
end
return {offers, busy}
