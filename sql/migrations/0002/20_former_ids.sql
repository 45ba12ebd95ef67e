-- A table's row may now get another id. Those that are stored keep theirs, and this tells them apart.
INSERT INTO state SELECT 'last_post_of_0001', max(id) FROM post HAVING count(*) > 0;
