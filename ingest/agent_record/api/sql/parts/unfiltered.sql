:session || :project || :client || :host || :since || :until = ''
