CREATE TABLE edges AS FROM (VALUES (1, 2), (2, 3), (3, 1)) v(source, target);
