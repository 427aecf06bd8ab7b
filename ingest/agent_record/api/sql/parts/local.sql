datetime($, coalesce((
    select value from json_each(iif(json_valid(:offsets), :offsets, '[]')) where key <= $
  ), '+0 minutes'))
