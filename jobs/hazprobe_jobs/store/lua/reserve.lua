-- Find room for a step's output. Without room the step is taken back, and runs again once there is some.
-- Returns 'store', 'drop' or, if the owner could not have that much even in an empty store, 'never'.
local id, index, worker, pid = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local size, bounds, most = tonumber(ARGV[5]), cjson.decode(ARGV[6]), tonumber(ARGV[7])
local job = load(id)
if holds(job, index, worker, pid) then
  if reserve(job, size, bounds) then return 'store' end
  if job.stored + size > most then return 'never' end
  job.open[index].needs = size
  take_back(job, index, false)
end
redis.call('HDEL', holdings_key(worker), pid)
return 'drop'
