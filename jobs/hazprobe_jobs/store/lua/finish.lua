-- Store what a step computed, if this child still holds it. Returns the offers, or nothing.
local id, index, worker, pid = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local staged, staged_chunks, last_chunk = ARGV[5], ARGV[6], ARGV[7]
local job = load(id)
if not holds(job, index, worker, pid) then
  redis.call('HDEL', holdings_key(worker), pid)
  redis.call('UNLINK', staged)
  return false
end

local is_result = job.parts == 1 or tonumber(index) == job.parts
attach(job_key(id) .. (is_result and ':result' or ':part:' .. index), staged, staged_chunks, last_chunk)
redis.call('HDEL', holdings_key(worker), pid)
if is_result then
  job.parts_done = job.parts
  end_job(job, 'successful')
else
  redis.call('ZREM', LEASES, step_name(id, index))
  job.open[index], job.parts_done = nil, job.parts_done + 1
  if job.parts_done == job.parts then open_step(job, job.parts) else open_parts(job) end
end
save(job)
return offers
