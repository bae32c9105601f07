"""Loads the large frame from Postgres, and evaluates an expression on it.

This is the least that a restore could cost: an open connection, one uncompressed value in the
binary protocol, and no encryption or sandbox.
"""

import pickle
import sys

import psycopg
from large_frame import df
from timing import serve


def load(expression: str) -> str:
    (body,) = connection.execute("SELECT body FROM plain_pickle", binary=True).fetchone()
    return repr(eval(expression, {"df": pickle.loads(body)}))


with psycopg.connect(sys.argv[1], autocommit=True) as connection:
    connection.execute("CREATE TABLE plain_pickle (body bytea)")
    connection.execute("ALTER TABLE plain_pickle ALTER body SET STORAGE EXTERNAL")
    connection.execute("INSERT INTO plain_pickle VALUES (%b)", [pickle.dumps(df, protocol=5)])
    serve(load)
