-- Lease a waiting step to one child of a worker. Returns the job's record, or nothing.
local id, index, worker, pid, lease = ARGV[1], ARGV[2], ARGV[3], ARGV[4], tonumber(ARGV[5])
local job = load(id)
local step = job and job.open[index]
if not step then
  -- A record that was removed from outside must not keep a slot.
  redis.call('ZREM', WAITING, step_name(id, index))
  redis.call('HDEL', SLOTS, step_name(id, index))
  return false
end
-- The child asks again when an answer was lost.
if step.holder then return holds(job, index, worker, pid) and cjson.encode(job) end
if not redis.call('ZSCORE', WAITING, step_name(id, index)) then return false end

-- A step that kills a whole worker takes its neighbours with it, and they come back together.
-- So last attempts never share a worker. The reaper offers this one again.
local last_attempt = step.attempts == MOST_ATTEMPTS - 1
if last_attempt then
  for _, text in ipairs(redis.call('HVALS', holdings_key(worker))) do
    if cjson.decode(text).last_attempt then return false end
  end
end

step.holder, step.attempts = worker .. '/' .. pid, step.attempts + 1
step.booked, step.spent = now, 0
set_status(job, 'running')
if not job.started then
  job.started = now
  call_back(job)
end
redis.call('ZREM', WAITING, step_name(id, index))
redis.call('ZADD', LEASES, now + lease, step_name(id, index))
local holding = {id = id, index = index, since = now, last_attempt = last_attempt}
redis.call('HSET', holdings_key(worker), pid, cjson.encode(holding))
return save(job)
