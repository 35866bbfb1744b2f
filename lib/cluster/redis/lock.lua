-- KEYS[1] is ShedLock's key, and KEYS[2] the record. See driver.h.
local operation, owner = ARGV[1], ARGV[2]
local lease, is_run = tonumber(ARGV[3]), tonumber(ARGV[4])
local latest, not_before = tonumber(ARGV[5]), tonumber(ARGV[6])
local occurrence, hold_until = tonumber(ARGV[7]), tonumber(ARGV[8])

local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]
local record = redis.call('HMGET', KEYS[2], 'owner', 'fence', 'last', 'running_until')
local fence, last = tonumber(record[2]) or 0, tonumber(record[3]) or 0
local running_until = tonumber(record[4]) or 0
local is_owner = record[1] == owner

local function whole(number) return string.format('%.0f', number) end
local function in_ms(duration) return whole(math.ceil(duration / 1000)) end
local function holds(who) return who and redis.call('GET', KEYS[1]) == who end
local new_last, new_running_until = whole(math.max(last, occurrence)), whole((now + lease) * is_run)

if operation == 'claim' then
    if running_until > 0 and running_until <= now then
        -- The key expires by the millisecond, so it can outlast the lease.
        if holds(record[1]) then redis.call('DEL', KEYS[1]) end
        redis.call('HSET', KEYS[2], 'running_until', 0)
    end
    if last <= latest and now >= not_before and running_until <= now then
        if redis.call('SET', KEYS[1], owner, 'NX', 'PX', in_ms(lease)) then
            is_owner, fence = true, math.max(fence + 1, now)
            redis.call('HSET', KEYS[2], 'owner', owner, 'fence', whole(fence), 'last', new_last,
                       'running_until', new_running_until)
        elseif occurrence > last then
            redis.call('HSET', KEYS[2], 'last', new_last)
        end
    end
elseif operation == 'renew' then
    is_owner = is_owner and holds(owner)
    if is_owner then
        redis.call('PEXPIRE', KEYS[1], in_ms(lease))
        redis.call('HSET', KEYS[2], 'running_until', new_running_until)
    end
elseif is_owner then
    redis.call('HSET', KEYS[2], 'owner', '', 'last', new_last, 'running_until', 0)
    -- A time that is not positive deletes the key.
    if holds(owner) then redis.call('PEXPIRE', KEYS[1], in_ms(math.max(hold_until - now, 0))) end
end
return {is_owner and 1 or 0, fence, now, last, running_until}
