"""The store's atomic steps, in Lua. Each is safe to repeat. See `keys` for the layout.

A repeated write still writes something, because WAIT covers only what precedes a write of its
own connection, and the first attempt may never have reached a replica.

They are sent whole with EVAL: they are short, and no restart or failover can then lose them.
"""

ENTRIES_AT = b"""#!lua flags=no-writes
local record = KEYS[1]
local length = redis.call('HLEN', record) - 1
if length < 0 then return false end
local entries = {}
for i, position in ipairs(ARGV) do
  if tonumber(position) < 0 then position = length + position end
  entries[i] = redis.call('HGET', record, position)
  if not entries[i] then return false end
end
return entries
"""

VERSIONS = b"""#!lua flags=no-writes
local versions = {}
for i = 1, #KEYS / 2 do
  local length = redis.call('HLEN', KEYS[2 * i - 1]) - 1
  versions[i] = length < 0 and {} or {length, tonumber(redis.call('GET', KEYS[2 * i]) or 0)}
end
return versions
"""

APPEND = b"""#!lua
local record, position, entry = KEYS[1], ARGV[1], ARGV[2]
local is_next = tonumber(position) > 0 and redis.call('HLEN', record) - 1 == tonumber(position)
if not is_next and redis.call('HGET', record, position) ~= entry then return 0 end
redis.call('HSET', record, position, entry)
return 1
"""
APPEND_EVEN_IF_FULL = APPEND.replace(b"#!lua", b"#!lua flags=allow-oom")

ADD_TO_DRAFT = b"""#!lua
local draft, lifetime = KEYS[1], ARGV[1]
redis.call('HSET', draft, unpack(ARGV, 2))
redis.call('EXPIRE', draft, lifetime)
"""

CREATE = b"""#!lua
local record, index, draft = unpack(KEYS)
local id, scope, every_parent, first_entry, drafted = unpack(ARGV)
local existing = redis.call('HGET', record, 0)
if existing then
  redis.call('UNLINK', draft)
  if existing ~= first_entry then return 0 end
else
  if redis.call('HLEN', draft) ~= tonumber(drafted) then
    return redis.error_reply('DRAFTLOST part of the record expired or was evicted')
  end
  if tonumber(drafted) > 0 then
    redis.call('RENAME', draft, record)
    redis.call('PERSIST', record)
  end
  redis.call('HSET', record, 'scope', scope)
  redis.call('ZADD', index, 0, every_parent .. id, 0, scope .. id)
end
redis.call('HSET', record, 0, first_entry)
return 1
"""

TOUCH = b"""#!lua flags=allow-oom
local record, touches = unpack(KEYS)
if redis.call('EXISTS', record) == 0 then return 0 end
return redis.call('INCR', touches)
"""

DELETE = b"""#!lua flags=allow-oom
local record, touches, index, pulse = unpack(KEYS)
local id, every_parent, expected = unpack(ARGV)
local scope = redis.call('HGET', record, 'scope')
local revision = redis.call('HLEN', record) - 1 + (redis.call('GET', touches) or 0)
if not scope or (expected and tonumber(expected) ~= revision) then
  redis.call('SET', pulse, '')
  return 0
end
redis.call('ZREM', index, every_parent .. id, scope .. id)
return redis.call('UNLINK', record, touches)
"""

# A script like the other writes, so that a server which refuses those is not found ready.
PULSE = b"""#!lua
redis.call('SET', KEYS[1], '')
"""
