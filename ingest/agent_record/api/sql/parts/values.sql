json_each(iif(:$ glob '[[]"*' and json_valid(:$), :$, json_array(:$)))
