-- Store what a step computed, if this child still holds it. Returns the offers, or nothing;
-- and 'lapsed' if the draft has lost the result's files.
local id, index, worker, pid = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local about_result, draft, files = cjson.decode(ARGV[5]), ARGV[6], cjson.decode(ARGV[7])
local staged, staged_chunks, last_chunk = ARGV[8], ARGV[9], ARGV[10]
local job = load(id)
if not holds(job, index, worker, pid) then
  redis.call('HDEL', holdings_key(worker), pid)
  redis.call('UNLINK', staged)
  return false
end
if not holds_all(draft, files) then return 'lapsed' end

local is_result = job.parts == 1 or tonumber(index) == job.parts
local value = is_result and 'result' or 'part:' .. index
attach(job_key(id) .. ':' .. value, staged, staged_chunks, last_chunk)
redis.call('HDEL', holdings_key(worker), pid)
if is_result then
  for field, said in pairs(about_result) do job[field] = said end
  job.parts_done = job.parts
  hand_over(draft, files, id)
  end_job(job, 'successful')
else
  local size = bytes_of(job, value)
  account(job, job.stored + size, math.max(job.reserved - size, 0))
  withdraw(job, index)
  job.spent_on_parts = (job.spent_on_parts or 0) + (job.open[index].spent or 0)
  job.open[index], job.parts_done = nil, job.parts_done + 1
  if job.parts_done == job.parts then open_step(job, job.parts) else open_parts(job) end
end
save(job)
return dispatch()
