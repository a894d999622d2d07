-- Mend what died: expired leases, lost messages and silent workers. Apply the retention.
-- Returns the offers, and the steps whose leases had expired.
local BATCH = 500
local grace, retention, bounds, queue = tonumber(ARGV[1]), tonumber(ARGV[2]), cjson.decode(ARGV[3]), ARGV[4]

-- Each waiting step should have a message. The queue is first in, first out, so a step without one
-- soon is the oldest. Offering any other again does no harm: a step is claimed only once.
local missing = redis.call('ZCARD', WAITING) - redis.call('LLEN', queue)
if missing > 0 then
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', WAITING, '-inf', now - grace, 'LIMIT', 0, missing)) do
    offer(name)
  end
end

local expired = {}
for _, name in ipairs(redis.call('ZRANGEBYSCORE', LEASES, '-inf', now, 'LIMIT', 0, BATCH)) do
  local id, index = split_name(name)
  local job = load(id)
  redis.call('ZREM', LEASES, name)
  redis.call('HDEL', SLOTS, name)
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
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', KEPT, '-inf', now - retention, 'LIMIT', 0, BATCH)) do
    forget_file(id)
  end
end

for _, name in ipairs(redis.call('ZRANGE', CRAMPED, 0, BATCH)) do
  local id, index = split_name(name)
  local job = load(id)
  if reserve(job, job.open[index].needs, bounds) then
    job.open[index].needs = nil
    withdraw(job, index)
    make_ready(job, index, job.created)
    save(job)
  end
end
return {dispatch(), expired}
