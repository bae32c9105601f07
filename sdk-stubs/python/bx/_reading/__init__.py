"""`bx.read_table`: files as people really save them."""
