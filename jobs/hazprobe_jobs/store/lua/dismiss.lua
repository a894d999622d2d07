-- Stop a job and remove its data. Returns its last record, or nothing if the owner has no such job.
local REMEMBERED_SECONDS = 3600
local job, owner = load(ARGV[1]), ARGV[2]
if not job or job.owner ~= owner then return false end

local was_unfinished = not job.finished
remove_job(job)
if not was_unfinished then
  job.status, job.failure, job.updated = 'dismissed', nil, now
  return cjson.encode(job)
end

-- Whoever is polling an unfinished job learns what became of it.
end_job(job, 'dismissed')
redis.call('ZREM', FINISHED, job.id)
local text = save(job)
redis.call('EXPIRE', job_key(job.id), REMEMBERED_SECONDS)
return text
