"""For each expression on standard input: load the frame from Postgres, print time and result.

This is the least that a restore could cost: an open connection, one uncompressed value in the
binary protocol, and no encryption or sandbox.
"""

import json
import pickle
import sys
import time

import psycopg
from large_frame import df

with psycopg.connect(sys.argv[1], autocommit=True) as connection:
    connection.execute("CREATE TABLE plain_pickle (body bytea)")
    connection.execute("ALTER TABLE plain_pickle ALTER body SET STORAGE EXTERNAL")
    connection.execute("INSERT INTO plain_pickle VALUES (%b)", [pickle.dumps(df, protocol=5)])

    for expression in sys.stdin:
        started = time.perf_counter()
        (body,) = connection.execute("SELECT body FROM plain_pickle", binary=True).fetchone()
        result = eval(expression, {"df": pickle.loads(body)})
        elapsed = time.perf_counter() - started
        del body
        print(json.dumps({"ms": elapsed * 1000, "result": repr(result)}), flush=True)
