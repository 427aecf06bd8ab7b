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
    select at, 'prompt', rowid, session, task, text from prompts
    union all select ended, 'reply', rowid, session, task, reply from tasks
    union all
    select at, 'step', rowid, session, task, coalesce(detail, '') || ' ' || coalesce(error, '')
    from steps
  )
  limit -(select count(*) from unspaced)  -- all rows or none, decided before any is read
),
found (at, source, row, session, task) as (
  select at, source, row, session, task from scanned
  -- A word with no case rules out most rows sooner.
  where instr(text, (select ifnull(max(word), '') from unspaced where word = upper(word)))
    and not exists (select 1 from unspaced where not instr(lower(text), word))
  union all
  select at, 'prompt', prompts.rowid, session, task
  from prompts_fts cross join prompts on prompts.rowid = prompts_fts.rowid
  where prompts_fts match (select terms from terms)
  union all
  select ended, 'reply', tasks.rowid, session, task
  from tasks_fts cross join tasks on tasks.rowid = tasks_fts.rowid
  where tasks_fts.reply match (select terms from terms)
  union all
  select at, 'step', steps.rowid, session, task
  from steps_fts cross join steps on steps.rowid = steps_fts.rowid
  where steps_fts match (select terms from terms)
)
