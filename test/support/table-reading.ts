import { beforeAll } from '@jest/globals';
import type { RealSandboxes } from './real-sandboxes.js';

/** What `bx.read_table` made of a file. */
export interface Reading {
  columns?: Record<string, unknown[]>;
  notes: string;
  error?: { code: string; message: string };
}

const READ = `import contextlib, io, json
def read(content, **options):
    notes = io.StringIO()
    try:
        with contextlib.redirect_stderr(notes):
            df = bx.read_table(content.encode() if isinstance(content, str) else content, **options)
    except bx.Error as error:
        return {"error": {"code": error.code, "message": error.message}, "notes": ""}
    columns = {name: json.loads(df[name].to_json(orient="values", date_format="iso")) for name in df}
    return {"columns": columns, "notes": notes.getvalue()}
`;

/**
 * Reads many files in one sandbox, before the tests. Each source is the Python arguments of one
 * read, and may use what `prelude` defines.
 */
export function readAll(
  sandboxes: RealSandboxes,
  sources: string[],
  prelude = '',
): (source: string) => Reading {
  let readings: Reading[];
  beforeAll(async () => {
    const calls = sources.map((source) => `read(${source})`).join(',\n');
    const session = await sandboxes.open();
    readings = JSON.parse(
      (await session.valueOf(`${READ}${prelude}\njson.dumps([${calls}])`)) as string,
    );
  }, 120_000);
  return (source) => readings[sources.indexOf(source)]!;
}

/** A file of these lines, as a Python expression. */
export const lines = (...all: string[]) => JSON.stringify(`${all.join('\n')}\n`);
