coalesce(title, (select substr(prompt, 1, 200) from tasks where session = sessions.id and number = 1))
