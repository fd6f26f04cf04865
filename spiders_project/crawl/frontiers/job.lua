-- A shared crawl's state. Each call is atomic, so a worker that dies leaves nothing half done.
--
--   state      hash    counters, the crawl's record and its limit on pages
--   seen       hash    URL -> 0 once it is queued, 1 once it is acknowledged
--   hosts      set     hosts that have a queue
--   queue:H    stream  host H's visits, read through one consumer group
--   turns      zset    the turns of the visits that wait until no page is left to fetch
--   waiting:T  hash    URL -> visit
--   order:T    zset    the same URLs, in byte order, which Lua's own sort would leave to the locale
--   too_deep   set     URLs that the limit on depth has left out
--   targets    set     where start URLs redirect
--   traps      set     patterns of URLs that were cut
--   rows       list    compressed JSON
--   turn:H     string  exists while host H's delay runs
--   pauses     zset    host -> when its Retry-After ends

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
  if visit.leads_on then count("leading", 1) end
  if visit.is_page then count("pages_taken", 1) end
end

local function offer(visits)
  for _, visit in ipairs(visits) do
    if not is_seen(visit.url) then
      if visit.turn == "" then
        admit(visit)
      else
        call("ZADD", "turns", visit.waits_for_all and 1 or 0, visit.turn)
        call("ZADD", "order:" .. visit.turn, 0, visit.url)
        call("HSETNX", "waiting:" .. visit.turn, visit.url, cjson.encode(visit))
      end
    end
  end
end

local function advance()
  while count("leading", 0) == 0 do
    local turn, waits_for_all = unpack(call("ZRANGE", "turns", 0, 0, "WITHSCORES"))
    if not turn or (waits_for_all == "1" and count("open", 0) > 0) then return end
    call("ZREM", "turns", turn)
    local most = tonumber(call("HGET", "state", "max_pages"))
    for _, url in ipairs(call("ZRANGE", "order:" .. turn, 0, -1)) do
      if not is_seen(url) then
        local visit = cjson.decode(call("HGET", "waiting:" .. turn, url))
        if visit.is_page and most and count("pages_taken", 0) >= most then
          call("HSET", "state", "cut_by_max_pages", 1)
        else
          admit(visit)
        end
      end
    end
    redis.call("UNLINK", prefix .. "waiting:" .. turn, prefix .. "order:" .. turn)
  end
end

local function now_ms()
  local time = redis.call("TIME")
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function finish(entry, row)
  local state, lease = call("HGET", "seen", entry.url), entry.lease
  offer(entry.visits)
  -- A row with no lease is a failed sitemap's, which each worker tries to store.
  if state == "1" or (state and lease == cjson.null) then return 0 end
  if row ~= "" then call("RPUSH", "rows", row) end
  call("HSET", "seen", entry.url, 1)
  for _, name in ipairs(entry.counters) do count(name, 1) end
  if entry.start_target ~= cjson.null then call("SADD", "targets", entry.start_target) end
  for _, url in ipairs(entry.too_deep) do
    if not is_seen(url) then call("SADD", "too_deep", url) end
  end
  if lease ~= cjson.null then
    local queue = "queue:" .. lease.host
    call("XACK", queue, GROUP, lease.id)
    call("XDEL", queue, lease.id)
    if call("XLEN", queue) == 0 then
      call("DEL", queue)
      call("SREM", "hosts", lease.host)
    end
    if entry.leads_on then count("leading", -1) end
    if count("open", -1) == 0 then call("HSET", "state", "ended_ms", now_ms()) end
  end
  advance()
  return 1
end

local function renew(idle_ms)
  for _, lease in ipairs(input.leases) do
    -- The queue is gone if another worker took the visit over and finished it.
    redis.pcall("XCLAIM", prefix .. "queue:" .. lease.host, GROUP, input.worker, 0, lease.id,
      "IDLE", idle_ms, "JUSTID")
  end
end

local function share_pauses()
  local now, paused = now_ms(), {}
  for host, ms in pairs(input.pauses) do call("ZADD", "pauses", "GT", now + ms, host) end
  call("ZREMRANGEBYSCORE", "pauses", 0, now)
  local found = call("ZRANGE", "pauses", 0, -1, "WITHSCORES")
  for index = 1, #found, 2 do paused[#paused + 1] = {found[index], found[index + 1] - now} end
  return paused
end

local function take()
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
  return taken
end

local actions = {}

function actions.seed()
  if call("HSETNX", "state", "seeded", 1) == 1 then
    call("HSET", "state", "max_pages", input.max_pages)
    offer(input.visits)
    advance()
  end
end

function actions.exchange()
  local stored = {}
  for index, entry in ipairs(input.finished) do stored[index] = finish(entry, ARGV[3 + index]) end
  renew(0)
  return {stored, take(), count("open", 0), call("SMEMBERS", "targets"), share_pauses()}
end

function actions.leave()
  renew(1000000000)
  for _, pattern in ipairs(input.traps) do call("SADD", "traps", pattern) end
end

function actions.turn()
  local wait = call("PTTL", "turn:" .. input.host)
  if wait <= 0 then call("SET", "turn:" .. input.host, 1, "PX", input.ms) end
  return math.max(wait, 0)
end

if call("HEXISTS", "state", "record") == 0 then
  return redis.error_reply("the job has been deleted")
end
return actions[action]()
