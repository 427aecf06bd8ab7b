({unfiltered} or (session, task) in chosen)
