-- Record a job, unless its idempotency key is taken. Returns the record that stands, and the offers.
-- Returns nothing if other jobs have come in since the caller's check, and this one is now past a limit;
-- and 'lapsed' if the draft has lost its files.
local job, most_unfinished, bounds = cjson.decode(ARGV[1]), tonumber(ARGV[2]), {ARGV[3], ARGV[4]}
local size, reservation = tonumber(ARGV[5]), tonumber(ARGV[6])
local draft, files = ARGV[7], cjson.decode(ARGV[8])
local inputs, request = {unpack(ARGV, 9, 11)}, {unpack(ARGV, 12, 14)}
local owners = ARGV[15]

local idempotency_key = job.idempotency and 'hazprobe:idempotency:' .. job.idempotency.key
local earlier = idempotency_key and redis.call('GET', idempotency_key)
if earlier or redis.call('SCARD', owner_key('unfinished', job.owner)) >= most_unfinished
  or not fits(job.owner, size + reservation, bounds) then
  redis.call('UNLINK', inputs[1], request[1])
  return earlier and {redis.call('GET', job_key(earlier)), offers} or false
end

if not holds_all(draft, files) then return 'lapsed' end

-- Workers have no keys, and need to know whose shares to leave free.
if redis.call('GET', 'hazprobe:owners') ~= owners then redis.call('SET', 'hazprobe:owners', owners) end
attach(job_key(job.id) .. ':inputs', unpack(inputs))
attach(job_key(job.id) .. ':request', unpack(request))
hand_over(draft, files, job.id)
account(job, RECORD_BYTES + bytes_of(job, 'inputs') + bytes_of(job, 'request'), reservation)
job.created, job.number = now, redis.call('INCR', 'hazprobe:last-number')
if idempotency_key then redis.call('SET', idempotency_key, job.id) end
set_status(job, 'accepted')
redis.call('ZADD', owner_key('jobs', job.owner), job.number, job.id)
redis.call('SADD', owner_key('unfinished', job.owner), job.id)
redis.call('ZADD', owner_key('newcomers', job.owner), now, job.id)
count('accepted ' .. job.process)
open_parts(job)
local text = save(job)
return {text, dispatch()}
