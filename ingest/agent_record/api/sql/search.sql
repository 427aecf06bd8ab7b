-- Search
-- Prompts, replies, commands and errors that hold every word typed, latest first. The last word may
-- be the start of one.
with {chosen},
words (text) as (select trim(replace(replace(:q, char(10), ' '), char(9), ' '))),
-- Chinese, Japanese and Thai put no space between words, so the index cannot find one.
unspaced (word) as (
  select lower(value) from words, json_each('[' || replace(json_quote(text), ' ', '","') || ']')
  where text glob '*[' || char(0xe00, 45, 0xe7f, 0x3040, 45, 0x9fff) || ']*'
),
-- Each word is quoted, so that nothing typed is read as search syntax.
terms (terms) as (
  select iif(exists (select 1 from unspaced), '""',
    '"' || replace(replace(text, '"', '""'), ' ', '" "') || '"*') from words
),
scanned (at, source, row, session, task, text) as (
  select * from (
    select at, 'prompts', rowid, session, task, text from prompts
    union all select ended, 'tasks', rowid, session, task, reply from tasks
    union all
    select at, 'steps', rowid, session, task, coalesce(detail, '') || ' ' || coalesce(error, '')
    from steps
  )
  limit -(select count(*) from unspaced)  -- all rows or none, decided before any is read
),
found (at, source, row) as (
  select at, source, row from scanned
  where text is not null and {is_chosen}
    and not exists (select 1 from unspaced where not instr(lower(text), word))
  union all
  select at, 'prompts', prompts.rowid
  from prompts_fts cross join prompts on prompts.rowid = prompts_fts.rowid
  where prompts_fts match (select terms from terms) and {is_chosen}
  union all
  select ended, 'tasks', tasks.rowid
  from tasks_fts cross join tasks on tasks.rowid = tasks_fts.rowid
  where tasks_fts match (select terms from terms) and {is_chosen}
  union all
  select at, 'steps', steps.rowid
  from steps_fts cross join steps on steps.rowid = steps_fts.rowid
  where steps_fts match (select terms from terms) and {is_chosen}
  order by 1 desc {limit}
),
first_word (word) as (select lower(substr(text, 1, instr(text || ' ', ' ') - 1)) from words),
texts (at, session, task, step_id, found_in, text) as (
  select found.at, coalesce(prompts.session, tasks.session, steps.session),
    coalesce(prompts.task, tasks.task, steps.task), steps.id,
    case when source = 'prompts' then 'prompt' when source = 'tasks' then 'reply'
      when detail is null or instr(lower(error), word) and not instr(lower(detail), word)
      then 'error' else 'command' end,
    coalesce(prompts.text, reply,
      iif(instr(lower(error), word) and not instr(lower(detail), word), error, detail), error)
  from found cross join first_word
  left join prompts on source = 'prompts' and prompts.rowid = row
  left join tasks on source = 'tasks' and tasks.rowid = row
  left join steps on source = 'steps' and steps.rowid = row
)
select at, session, task, step_id, found_in,
  replace(substr(text, max(1, instr(lower(text), word) - 60), 200), char(10), ' ') as excerpt
from texts cross join first_word order by at desc, session, step_id
