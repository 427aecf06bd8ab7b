limit coalesce(nullif(cast(:limit as integer), 0), 100)
