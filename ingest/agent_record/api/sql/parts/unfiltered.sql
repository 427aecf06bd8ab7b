:session || :project || :repository || :branch || :client || :host || :since || :until = ''
