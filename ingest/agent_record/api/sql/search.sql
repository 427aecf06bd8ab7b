-- Search
-- Prompts, replies, commands and errors that hold every word typed, latest first. The last word may
-- be the start of one.
with {chosen},
{found},
latest as (select * from found where {is_chosen} order by at desc {limit}),
{excerpts}
