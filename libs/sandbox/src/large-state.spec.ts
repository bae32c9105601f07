import { expect, it } from '@jest/globals';
import { RealSandboxes } from '../../../test/support/real-sandboxes.js';

const sandboxes = new RealSandboxes();
const [ROWS, CHUNK] = [1_000_000, 1000];

function orderAt(id: number) {
  const [vendor, status] = [`Vendor ${id % 500}`, id % 3 ? 'open' : 'closed'];
  const date = `2030-01-${10 + (id % 19)}`;
  return { id, number: `PO-${id}`, vendor, status, amount: id / 4, quantity: id % 90, date };
}

async function withMillionOrders() {
  const session = await sandboxes.open();
  await session.serve(async (_request, peer) => {
    for (let first = 0; first < ROWS; first += CHUNK) {
      await peer.notify('rows', {
        rows: Array.from({ length: CHUNK }, (_, at) => orderAt(first + at)),
      });
    }
    return { streamed: ROWS, rows: [{ id: ROWS, note: 'last' }] };
  });
  return session;
}

it('a million rows fit in a DataFrame under the default limit, and in its snapshot', async () => {
  const session = await withMillionOrders();
  await session.valueOf('df = bx.erp.list_orders.frame()');
  const check = `[df.shape, df.number[999_999], int(df.quantity.sum()), str(df.quantity.dtype), df.note.count()]`;
  expect(await (await sandboxes.copy(session)).valueOf(check)).toEqual([
    [ROWS + 1, 8],
    'PO-999999',
    44_499_600,
    'Int64',
    1,
  ]);
});

it('800,000 dicts are saved, and each is still the same one wherever it is held', async () => {
  const session = await sandboxes.open(`first = {"id": 0}
rows = [first] + [{"id": n, "number": f"PO-{n}", "vendor": f"V{n % 500}", "amount": n / 4, "status": "open"} for n in range(1, 800_000)]
same, some, by_id = rows, rows[::40], {row["id"]: row for row in rows[:20_000]}
names, pairs = {str(n): n for n in range(20_000)}, [(n, str(n)) for n in range(20_000)]`);
  const check = `[len(rows), rows[-1]["number"], same is rows, first is rows[0], some[2] is rows[80] is by_id[80], names["7"], pairs[7]]`;
  const expected = [800_000, 'PO-799999', true, true, true, 7, [7, '7']];
  expect(await (await sandboxes.copy(session)).valueOf(check)).toEqual(expected);
  expect(await session.valueOf(check)).toEqual(expected);
});

it.each([
  ['nested rows', 'big = [{"lines": [f"line {n}", {"n": str(n)}]} for n in range(170_000)]'],
  ['a polars frame', 'import polars as pl; big = pl.int_range(8_000_000, eager=True).to_frame()'],
])('a session that has no memory left to save %s lives on', async (_name, code) => {
  const session = await sandboxes.open(code, 128);
  expect((await session.snapshot()).result).toEqual({
    ok: false,
    reason: 'failed',
    message: 'the session has too little memory left to take one',
  });
  expect(await session.valueOf('len(big) > 0 and len(bytes(200_000_000))')).toBe(200_000_000);
});
