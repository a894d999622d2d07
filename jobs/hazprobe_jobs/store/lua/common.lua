-- Put before every script. docs/architecture.md lists the keys. Times are Redis's own, in milliseconds.
local MOST_ATTEMPTS = 3
local WAITING, LEASES = 'hazprobe:waiting', 'hazprobe:leases'
local WORKERS, FINISHED, COUNTERS = 'hazprobe:workers', 'hazprobe:finished', 'hazprobe:counters'

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- A full Redis lets a script write only if its first write frees memory. Jobs must end even then.
redis.call('DEL', 'hazprobe:nothing')

-- The steps whose messages the caller has to publish.
local offers = {}

local function job_key(id) return 'hazprobe:job:' .. id end
local function holdings_key(worker) return 'hazprobe:holdings:' .. worker end
local function step_name(id, index) return id .. '/' .. index end
local function split_name(name) return string.match(name, '^(.*)/(%d+)$') end
local function count(name, amount) redis.call('HINCRBY', COUNTERS, name, amount or 1) end

local function load(id)
  local text = redis.call('GET', job_key(id))
  return text and cjson.decode(text)
end

local function save(job)
  job.updated = now
  local text = cjson.encode(job)
  redis.call('SET', job_key(job.id), text)
  return text
end

local function holds(job, index, worker, pid)
  local step = job and job.open[index]
  return step and step.holder == worker .. '/' .. pid
end

-- All chunks of a value but the last wait under the key `staged`.
local function attach(key, staged, staged_chunks, last_chunk)
  if tonumber(staged_chunks) > 0 then
    assert(redis.call('LLEN', staged) == tonumber(staged_chunks), 'staged chunks have expired')
    redis.call('RENAME', staged, key)
    redis.call('PERSIST', key)
  end
  redis.call('RPUSH', key, last_chunk)
end

local function offer(job, index)
  redis.call('ZADD', WAITING, now, step_name(job.id, index))
  table.insert(offers, {job.id, tonumber(index), job.parts})
end

local function open_step(job, index)
  job.open[tostring(index)] = {attempts = 0}
  offer(job, index)
end

local function live_slots()
  local slots = 0
  for _, text in ipairs(redis.call('HVALS', WORKERS)) do
    local worker = cjson.decode(text)
    if worker.expires > now then slots = slots + worker.slots end
  end
  return slots
end

-- Only as many parts are out as there are slots to run them, so that other jobs get their turn.
local function open_parts(job)
  local last = math.min(job.parts, job.parts_done + math.max(live_slots(), 2))
  while job.parts_opened < last do
    open_step(job, job.parts_opened)
    job.parts_opened = job.parts_opened + 1
  end
end

local function end_job(job, status)
  for index in pairs(job.open) do
    redis.call('ZREM', WAITING, step_name(job.id, index))
    redis.call('ZREM', LEASES, step_name(job.id, index))
  end
  for index = 0, job.parts_opened - 1 do redis.call('UNLINK', job_key(job.id) .. ':part:' .. index) end
  redis.call('UNLINK', job_key(job.id) .. ':inputs')
  redis.call('SREM', 'hazprobe:unfinished:' .. job.owner, job.id)
  redis.call('ZADD', FINISHED, now, job.id)
  job.open, job.status, job.finished = {}, status, now
  count('finished ' .. job.process .. ' ' .. status)
  if status == 'successful' then
    -- Durations are counted by the power of two milliseconds that they fit in.
    local power = math.ceil(math.log(math.max(now - job.created, 1)) / math.log(2))
    count('duration ' .. job.process .. ' ' .. power)
    count('milliseconds ' .. job.process, math.max(now - job.created, 0))
  end
  redis.call('PUBLISH', 'hazprobe:ended', job.id)
end

local function fail_job(job, reason, detail)
  job.failure = {reason = reason, detail = detail}
  count('failures ' .. job.process .. ' ' .. reason)
  end_job(job, 'failed')
end

-- Take a step back from its holder. A step that was stopped on purpose keeps its attempt.
local function take_back(job, index, blamed)
  local step = job.open[index]
  redis.call('ZREM', LEASES, step_name(job.id, index))
  step.holder = nil
  if not blamed then step.attempts = step.attempts - 1 end
  if step.attempts >= MOST_ATTEMPTS then
    fail_job(job, 'worker-lost', 'The worker died in each of ' .. MOST_ATTEMPTS ..
      ' attempts at this job. It may need more memory than a worker has.')
  else
    count('retries ' .. job.process)
    offer(job, index)
  end
  save(job)
end

local function remove_job(job)
  redis.call('UNLINK', job_key(job.id), job_key(job.id) .. ':result')
  redis.call('ZREM', 'hazprobe:jobs:' .. job.owner, job.id)
  redis.call('ZREM', FINISHED, job.id)
  if job.idempotency and job.status ~= 'dismissed' then
    redis.call('DEL', 'hazprobe:idempotency:' .. job.idempotency.key)
  end
end
