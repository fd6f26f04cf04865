-- A shared crawl's state. Each call is atomic, so a worker that dies leaves nothing half done.
--
--   state      hash    counters, the crawl's record and its limit on pages
--   seen       hash    URL -> 0 once taken on, 1 once it has a row
--   hosts      set     hosts that have a queue
--   queue:H    stream  host H's visits, read through one consumer group
--   stages     zset    stages that have visits waiting until no page is left to fetch
--   stage:N    hash    URL -> visit
--   too_deep   set     URLs that the limit on depth has left out
--   landings   set     where start URLs landed
--   rows       list    compressed JSON
--   turn:H     string  exists while host H may not be asked

local prefix, action, input = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local GROUP = "workers"

local function call(command, key, ...)
  return redis.call(command, prefix .. key, ...)
end

local function count(name, change)
  return call("HINCRBY", "state", name, change)
end

local function is_seen(url)
  return call("HEXISTS", "seen", url) == 1
end

local function admit(visit)
  local queue = "queue:" .. visit.host
  call("HSET", "seen", visit.url, 0)
  call("SREM", "too_deep", visit.url)
  if call("SADD", "hosts", visit.host) == 1 then
    redis.call("XGROUP", "CREATE", prefix .. queue, GROUP, 0, "MKSTREAM")
  end
  call("XADD", queue, "*", "visit", cjson.encode(visit))
  count("open", 1)
  if visit.is_page then
    count("open_pages", 1)
    count("pages_taken", 1)
  end
end

local function offer(visits)
  for _, visit in ipairs(visits) do
    if not is_seen(visit.url) then
      if visit.stage == 0 then
        admit(visit)
      else
        call("ZADD", "stages", visit.stage, visit.stage)
        call("HSETNX", "stage:" .. visit.stage, visit.url, cjson.encode(visit))
      end
    end
  end
end

local function advance()
  while count("open_pages", 0) == 0 do
    local stage = call("ZRANGE", "stages", 0, 0)[1]
    if not stage then return end
    if stage == call("HGET", "state", "last_stage") and count("open", 0) > 0 then return end
    call("ZREM", "stages", stage)
    local most = tonumber(call("HGET", "state", "max_pages"))
    local urls = call("HKEYS", "stage:" .. stage)
    table.sort(urls)
    for _, url in ipairs(urls) do
      if not is_seen(url) then
        local visit = cjson.decode(call("HGET", "stage:" .. stage, url))
        if visit.is_page and most and count("pages_taken", 0) >= most then
          call("HSET", "state", "cut_by_max_pages", 1)
        else
          admit(visit)
        end
      end
    end
    call("UNLINK", "stage:" .. stage)
  end
end

local actions = {}

function actions.seed()
  if call("HSETNX", "state", "seeded", 1) == 1 then
    call("HSET", "state", "max_pages", input.max_pages, "last_stage", input.last_stage)
    offer(input.visits)
    advance()
  end
end

function actions.take()
  local taken = {}
  local function take_from(host, wanted)
    if wanted <= 0 or call("SISMEMBER", "hosts", host) == 0 then return end
    local queue = prefix .. "queue:" .. host
    local entries = redis.call(
      "XAUTOCLAIM", queue, GROUP, input.worker, input.lease_ms, 0, "COUNT", wanted)[2]
    if #entries == 0 then
      local read = redis.call(
        "XREADGROUP", "GROUP", GROUP, input.worker, "COUNT", wanted, "STREAMS", queue, ">")
      entries = read and read[1][2] or {}
    end
    for _, entry in ipairs(entries) do
      taken[#taken + 1] = {entry[1], entry[2][2]}
    end
  end
  for host, wanted in pairs(input.wanted) do take_from(host, wanted) end
  for _, host in ipairs(call("SRANDMEMBER", "hosts", input.room)) do
    if #taken < input.room and not input.wanted[host] then take_from(host, input.per_new_host) end
  end
  return {taken, count("open", 0), call("SMEMBERS", "landings")}
end

function actions.renew()
  for _, lease in ipairs(input.leases) do
    -- The queue is gone if another worker took the visit over and finished it.
    redis.pcall("XCLAIM", prefix .. "queue:" .. lease.host, GROUP, input.worker, 0, lease.id,
      "IDLE", input.idle_ms, "JUSTID")
  end
end

function actions.finish()
  -- A row with no lease is a failed sitemap's, which each worker tries to store.
  local state = call("HGET", "seen", input.url)
  if state == "1" or (state and input.lease == cjson.null) then return 0 end
  call("RPUSH", "rows", ARGV[4])
  call("HSET", "seen", input.url, 1)
  for _, name in ipairs(input.counters) do count(name, 1) end
  if input.landing ~= cjson.null then call("SADD", "landings", input.landing) end
  for _, url in ipairs(input.too_deep) do
    if not is_seen(url) then call("SADD", "too_deep", url) end
  end
  offer(input.visits)
  if input.lease ~= cjson.null then
    local queue = "queue:" .. input.lease.host
    call("XACK", queue, GROUP, input.lease.id)
    call("XDEL", queue, input.lease.id)
    if call("XLEN", queue) == 0 then
      call("DEL", queue)
      call("SREM", "hosts", input.lease.host)
    end
    count("open", -1)
    if input.is_page then count("open_pages", -1) end
  end
  advance()
  return 1
end

function actions.turn()
  local wait = call("PTTL", "turn:" .. input.host)
  if input.ms > math.max(wait, 0) and (wait <= 0 or input.pause) then
    call("SET", "turn:" .. input.host, 1, "PX", input.ms)
  end
  return math.max(wait, 0)
end

if call("HEXISTS", "state", "record") == 0 then
  return redis.error_reply("the job has been deleted")
end
return actions[action]()
