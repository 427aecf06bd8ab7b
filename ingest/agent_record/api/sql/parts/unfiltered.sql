:session || :project || :since || :until = ''
