-- Record a job, unless its idempotency key is taken or its owner is at the limit.
-- Returns the record that stands, and the offers; nothing at the limit.
local job, most_unfinished = cjson.decode(ARGV[1]), tonumber(ARGV[2])
local staged, staged_chunks, last_chunk = ARGV[3], ARGV[4], ARGV[5]

local idempotency_key = job.idempotency and 'hazprobe:idempotency:' .. job.idempotency.key
local earlier = idempotency_key and redis.call('GET', idempotency_key)
if earlier or redis.call('SCARD', 'hazprobe:unfinished:' .. job.owner) >= most_unfinished then
  redis.call('UNLINK', staged)
  return earlier and {redis.call('GET', job_key(earlier)), offers} or false
end

attach(job_key(job.id) .. ':inputs', staged, staged_chunks, last_chunk)
job.created, job.number = now, redis.call('INCR', 'hazprobe:last-number')
if idempotency_key then redis.call('SET', idempotency_key, job.id) end
redis.call('ZADD', 'hazprobe:jobs:' .. job.owner, job.number, job.id)
redis.call('SADD', 'hazprobe:unfinished:' .. job.owner, job.id)
count('accepted ' .. job.process)
open_parts(job)
return {save(job), offers}
