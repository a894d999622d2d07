-- Say that a worker is up, and renew its children's leases.
-- Returns, for each busy child: its pid, its step, for how long it has had it, and whether it still does.
local ABANDONED_SECONDS = 86400
local worker, slots, lease = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
if slots > 0 then
  redis.call('HSET', WORKERS, worker, cjson.encode({slots = slots, expires = now + lease}))
else
  redis.call('HDEL', WORKERS, worker)
end
redis.call('EXPIRE', holdings_key(worker), ABANDONED_SECONDS)

local busy = {}
for _, pid in ipairs(redis.call('HKEYS', holdings_key(worker))) do
  local holding = cjson.decode(redis.call('HGET', holdings_key(worker), pid))
  local current = holds(load(holding.id), holding.index, worker, pid)
  if current then redis.call('ZADD', LEASES, now + lease, step_name(holding.id, holding.index)) end
  table.insert(busy, {tonumber(pid), holding.id, tonumber(holding.index), now - holding.since, current and 1 or 0})
end
return busy
