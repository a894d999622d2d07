-- Put after files.lua: the way of a step. It is ready, then has a slot and waits for a child, then is leased.
local MOST_ATTEMPTS = 3
local NEWCOMER_MILLISECONDS = 10000
local SLOTS, WAITING, LEASES = 'hazprobe:slots', 'hazprobe:waiting', 'hazprobe:leases'
local TURNS, SPARE_TURNS, CRAMPED = 'hazprobe:turns', 'hazprobe:spare-turns', 'hazprobe:cramped'

-- The steps whose messages the caller has to publish.
local offers = {}

local function holdings_key(worker) return 'hazprobe:holdings:' .. worker end
local function step_name(id, index) return id .. '/' .. index end
local function split_name(name) return string.match(name, '^(.*)/(%d+)$') end

local function holds(job, index, worker, pid)
  local step = job and job.open[index]
  return step and step.holder == worker .. '/' .. pid
end

-- The ordinary slots of the workers that are up, and their spare slots: one each.
local function live_slots()
  local ordinary, spare = 0, 0
  for _, text in ipairs(redis.call('HVALS', WORKERS)) do
    local worker = cjson.decode(text)
    if worker.expires > now then ordinary, spare = ordinary + worker.slots, spare + 1 end
  end
  return ordinary, spare
end

local function make_ready(job, index, since)
  redis.call('ZADD', owner_key('ready', job.owner), since, step_name(job.id, index))
  for _, turns in ipairs({TURNS, SPARE_TURNS}) do redis.call('ZADD', turns, 'NX', 0, job.owner) end
end

local function open_step(job, index)
  job.open[tostring(index)] = {attempts = 0}
  make_ready(job, index, now)
end

-- Only as many parts are open as there are slots to run them, so that the owner's other jobs get their turn.
local function open_parts(job)
  local last = math.min(job.parts, job.parts_done + math.max((live_slots()), 2))
  while job.parts_opened < last do
    open_step(job, job.parts_opened)
    job.parts_opened = job.parts_opened + 1
  end
end

local function is_in_spare_slot(name)
  local slot = redis.call('HGET', SLOTS, name)
  return slot and cjson.decode(slot).is_spare
end

-- Book the time for which a step has run since that was last done, to its job and to its owner's turn.
-- Time past its lease is an outage, and not work.
local function book_time(job, index)
  local step, name = job.open[index], step_name(job.id, index)
  local lease_end = step.booked and redis.call('ZSCORE', LEASES, name)
  if not lease_end then return end
  local elapsed = math.max(math.min(now, tonumber(lease_end)) - step.booked, 0)
  step.booked, step.spent, job.spent = now, step.spent + elapsed, (job.spent or 0) + elapsed
  if not is_in_spare_slot(name) then redis.call('ZINCRBY', TURNS, elapsed, job.owner) end
end

local function withdraw(job, index)
  local name = step_name(job.id, index)
  book_time(job, index)
  for _, key in ipairs({owner_key('ready', job.owner), WAITING, LEASES, CRAMPED}) do redis.call('ZREM', key, name) end
  redis.call('HDEL', SLOTS, name)
end

local function offer(name)
  local id, index = split_name(name)
  redis.call('ZADD', WAITING, now, name)
  table.insert(offers, {id, tonumber(index)})
end

local function give_slot(owner, name, is_spare)
  local slot = {owner = owner, id = (split_name(name)), is_spare = is_spare}
  -- A step that runs in a spare slot just stays where it is.
  if redis.call('HSET', SLOTS, name, cjson.encode(slot)) == 1 then offer(name) end
  if is_spare then redis.call('ZADD', SPARE_TURNS, redis.call('INCR', 'hazprobe:last-turn'), owner) end
end

local function slots_in_use()
  local use = {ordinary = 0, spare = 0, by_owner = {}, jobs = {}}
  for _, text in ipairs(redis.call('HVALS', SLOTS)) do
    local slot = cjson.decode(text)
    use.jobs[slot.id] = true
    if slot.is_spare then
      use.spare = use.spare + 1
    else
      use.ordinary, use.by_owner[slot.owner] = use.ordinary + 1, (use.by_owner[slot.owner] or 0) + 1
    end
  end
  return use
end

-- Of the owners with a ready step, the one who has fewest slots; of those, the one who has had least time.
-- Each time is then counted anew, as a lead over the least of them, so that idleness saves nothing up.
local function take_turn(use)
  local turns, chosen, fewest, least = redis.call('ZRANGE', TURNS, 0, -1, 'WITHSCORES'), nil, math.huge, nil
  for place = 1, #turns, 2 do
    local owner = turns[place]
    local held = use.by_owner[owner] or 0
    if held < fewest and redis.call('EXISTS', owner_key('ready', owner)) == 1 then
      chosen, fewest, least = owner, held, least or turns[place + 1]
    end
  end
  for place = 1, chosen and #turns or 0, 2 do
    redis.call('ZADD', TURNS, math.max(turns[place + 1] - least, 0), turns[place])
  end
  return chosen
end

-- A new job that has no slot, as its owner and a step. Owners take turns, and each one's newest job is first.
local function next_newcomer(use)
  for _, owner in ipairs(redis.call('ZRANGE', SPARE_TURNS, 0, -1)) do
    local newest = redis.call('ZREVRANGEBYSCORE', owner_key('newcomers', owner),
      '+inf', now - NEWCOMER_MILLISECONDS, 'LIMIT', 0, use.ordinary + use.spare + 1)
    for _, id in ipairs(newest) do
      if not use.jobs[id] then return owner, step_name(id, (next(load(id).open))) end
    end
  end
end

-- Fill the free slots, from the records as they are saved. Returns the offers.
local function dispatch()
  local ordinary, spare = live_slots()
  while true do
    local use = slots_in_use()
    local owner = use.ordinary < ordinary and take_turn(use)
    if owner then
      give_slot(owner, redis.call('ZPOPMIN', owner_key('ready', owner))[1], false)
    else
      if use.spare >= spare then return offers end
      local newcomer, name = next_newcomer(use)
      if not newcomer then return offers end
      -- The step stays ready too, and so moves to an ordinary slot when its turn comes.
      give_slot(newcomer, name, true)
    end
  end
end

local function end_job(job, status)
  for index in pairs(job.open) do withdraw(job, index) end
  for index = 0, job.parts_opened - 1 do redis.call('UNLINK', job_key(job.id) .. ':part:' .. index) end
  redis.call('UNLINK', job_key(job.id) .. ':inputs')
  redis.call('SREM', owner_key('unfinished', job.owner), job.id)
  redis.call('ZREM', owner_key('newcomers', job.owner), job.id)
  job.open, job.finished = {}, now
  set_status(job, status)
  call_back(job)
  index_finished(job)
  count('finished ' .. job.process .. ' ' .. status)
  if status == 'successful' then
    -- Durations are counted by the power of two milliseconds that they fit in.
    local power = math.ceil(math.log(math.max(now - job.created, 1)) / math.log(2))
    count('duration ' .. job.process .. ' ' .. power)
    count('milliseconds ' .. job.process, math.max(now - job.created, 0))
  end
  redis.call('PUBLISH', 'hazprobe:ended', job.id)
end

local function remove_job(job)
  account(job, 0, 0)
  redis.call('UNLINK', job_key(job.id), job_key(job.id) .. ':result', job_key(job.id) .. ':request')
  release_files(job.id)
  for _, key in ipairs({FINISHED, owner_key('jobs', job.owner), status_key(job), owner_key('sizes', job.owner)}) do
    redis.call('ZREM', key, job.id)
  end
  redis.call('ZREM', owner_key('durations', job.owner), job.number .. '/' .. job.id)
  if job.idempotency then redis.call('DEL', 'hazprobe:idempotency:' .. job.idempotency.key) end
end

local function fail_job(job, reason, detail)
  job.failure = {reason = reason, detail = detail}
  count('failures ' .. job.process .. ' ' .. reason)
  end_job(job, 'failed')
end

-- Take a step back from its holder. A step that was stopped on purpose keeps its attempt.
local function take_back(job, index, blamed)
  local step = job.open[index]
  withdraw(job, index)
  redis.call('ZREM', owner_key('newcomers', job.owner), job.id)
  step.holder, step.booked, step.spent = nil, nil, nil
  if not blamed then step.attempts = step.attempts - 1 end
  if step.attempts >= MOST_ATTEMPTS then
    fail_job(job, 'worker-lost', 'The worker died in each of ' .. MOST_ATTEMPTS ..
      ' attempts at this job. It may need more memory than a worker has.')
  elseif step.needs then
    redis.call('ZADD', CRAMPED, job.number, step_name(job.id, index))
  else
    count('retries ' .. job.process)
    make_ready(job, index, job.created)
  end
  save(job)
end

-- Keep `size` bytes free for a job, if its owner's entry in `bounds` allows that.
local function reserve(job, size, bounds)
  if size <= job.reserved then return true end
  if not (bounds[job.owner] and fits(job.owner, size - job.reserved, bounds[job.owner])) then return false end
  account(job, job.stored, size)
  save(job)
  return true
end
