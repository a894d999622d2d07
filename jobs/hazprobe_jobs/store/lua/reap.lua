-- Mend what died: expired leases, lost messages and silent workers. Apply the retention.
-- Returns the offers, and the steps whose leases had expired.
local BATCH = 500
local grace, retention = tonumber(ARGV[1]), tonumber(ARGV[2])

-- Each waiting step should have a message. The queues are first in, first out, so a step without one
-- soon is the oldest. Offering any other again does no harm: a step is claimed only once.
local missing = redis.call('ZCARD', WAITING)
for position = 3, #ARGV do missing = missing - redis.call('LLEN', ARGV[position]) end
if missing > 0 then
  local oldest = redis.call('ZRANGEBYSCORE', WAITING, '-inf', now - grace, 'LIMIT', 0, math.min(missing, BATCH))
  for _, name in ipairs(oldest) do
    local id, index = split_name(name)
    local job = load(id)
    if job then offer(job, index) else redis.call('ZREM', WAITING, name) end
  end
end

local expired = {}
for _, name in ipairs(redis.call('ZRANGEBYSCORE', LEASES, '-inf', now, 'LIMIT', 0, BATCH)) do
  local id, index = split_name(name)
  local job = load(id)
  redis.call('ZREM', LEASES, name)
  if job and job.open[index] then
    take_back(job, index, true)
    table.insert(expired, {id, tonumber(index)})
  end
end

for _, worker in ipairs(redis.call('HKEYS', WORKERS)) do
  if cjson.decode(redis.call('HGET', WORKERS, worker)).expires <= now then
    redis.call('HDEL', WORKERS, worker)
    redis.call('EXPIRE', holdings_key(worker), 86400)
  end
end

if retention > 0 then
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', FINISHED, '-inf', now - retention, 'LIMIT', 0, BATCH)) do
    local job = load(id)
    if job then remove_job(job) else redis.call('ZREM', FINISHED, id) end
  end
end
return {offers, expired}
