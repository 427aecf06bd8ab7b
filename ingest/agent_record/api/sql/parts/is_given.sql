(:$ = '' or $ in (select value from {values $}))
