-- Put before every script: a job's record, its data and its indexes. docs/architecture.md lists the keys.
-- Times are Redis's own, in milliseconds.
local WORKERS, FINISHED, COUNTERS = 'hazprobe:workers', 'hazprobe:finished', 'hazprobe:counters'
local STORED, RESERVED, RECEIVERS = 'hazprobe:stored', 'hazprobe:reserved', 'hazprobe:receivers'
local RECORD_BYTES = 1500 -- a typical record, with its entries in the indexes
local VALUE_BYTES = 200 -- the key of a value, and the frame of its list

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- A full Redis lets a script write only if its first write frees memory. Jobs must end even then.
redis.call('DEL', 'hazprobe:nothing')

local function job_key(id) return 'hazprobe:job:' .. id end
local function owner_key(name, owner) return 'hazprobe:' .. name .. ':' .. owner end
local function status_key(job) return owner_key('jobs', job.owner) .. ':' .. job.status .. ':' .. job.process end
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

local function set_status(job, status)
  redis.call('ZREM', status_key(job), job.id)
  job.status = status
  redis.call('ZADD', status_key(job), job.number, job.id)
end

local function callbacks_key(receiver) return 'hazprobe:callbacks:' .. receiver end

-- Queue the callback that the job's subscriber asked for at its present status, if any.
local function call_back(job)
  local callback = job.callbacks and job.callbacks[job.status]
  if callback then
    local receiver = job.owner .. '@' .. callback.host
    redis.call('ZADD', callbacks_key(receiver), now, job.id .. '_' .. job.status)
    redis.call('SADD', RECEIVERS, receiver)
  end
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

-- Some managed services disable MEMORY USAGE. All chunks but the last are of one length.
local function bytes_of(job, value)
  local key = job_key(job.id) .. ':' .. value
  local chunks = redis.call('LLEN', key)
  if chunks == 0 then return 0 end
  return VALUE_BYTES + (chunks - 1) * #redis.call('LINDEX', key, 0) + #redis.call('LINDEX', key, -1)
end

-- Set the bytes that a job holds, and those that are kept free for it.
local function account(job, stored, reserved)
  redis.call('HINCRBY', STORED, job.owner, stored - (job.stored or 0))
  redis.call('HINCRBY', RESERVED, job.owner, reserved - (job.reserved or 0))
  job.stored, job.reserved = stored, reserved
end

-- Whether an owner has room for `more` bytes, by the bounds that `Ledger.bounds` gave just before.
local function fits(owner, more, bounds)
  local own, all = more, more
  for _, key in ipairs({STORED, RESERVED}) do
    own = own + (redis.call('HGET', key, owner) or 0)
    for _, bytes in ipairs(redis.call('HVALS', key)) do all = all + bytes end
  end
  return own <= tonumber(bounds[1]) and all <= tonumber(bounds[2])
end

local function index_finished(job)
  account(job, RECORD_BYTES + bytes_of(job, 'request') + bytes_of(job, 'result'), 0)
  redis.call('ZADD', FINISHED, job.finished, job.id)
  redis.call('ZADD', owner_key('sizes', job.owner), job.stored, job.id)
  if job.started then
    local duration = math.max(job.finished - job.started, 0)
    redis.call('ZADD', owner_key('durations', job.owner), duration, job.number .. '/' .. job.id)
  end
end
