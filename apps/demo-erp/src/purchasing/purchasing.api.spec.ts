import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { ErpClient } from '../../test/erp-client.js';
import { inspectionSchema, orderSchema, stockSchema, supplierSchema } from './records.js';

describe('the purchasing data', () => {
  let erp: ErpClient;
  beforeEach(async () => {
    erp = await ErpClient.start();
  });
  afterEach(() => erp.close());

  it('repeats on every start, and differs between tenants', async () => {
    const restarted = await ErpClient.start();
    const again = await restarted.send('/orders').finally(() => restarted.close());
    const globex = await erp.send('/orders', { token: 'globex' });

    expect((await erp.send('/orders')).text).toBe(again.text);
    expect(globex.body.total).toBe(20_000);
    expect(globex.text).not.toBe(again.text);
  });

  it.each([
    ['/orders', orderSchema],
    ['/suppliers', supplierSchema],
    ['/inventory', stockSchema],
    ['/inspections', inspectionSchema],
  ])('fills %s with rows that fit their schema', async (path, schema) => {
    const rows = await erp.everyRow(path);
    expect(z.array(schema.strict()).nonempty().safeParse(rows).error).toBeUndefined();
  });

  it.each([
    ['/orders', { status: 'pending', supplier_id: 3 }, 'order_date'],
    ['/inspections', { result: 'passed', supplier_id: 3 }, 'inspection_date'],
    ['/inventory', { material_code: 'MAT-0042', warehouse: 'Chengdu' }, undefined],
  ])('filters %s by %j', async (path, criteria, dateField) => {
    const pairs = Object.entries(criteria);
    const query = pairs.map((pair) => pair.join('=')).join('&') + (dateField ? '&days=90' : '');
    const expected = (await erp.everyRow(path))
      .filter((row) => pairs.every(([field, value]) => row[field] === value))
      .filter((row) => !dateField || String(row[dateField]) >= '2025-04-01');

    expect(expected.length).toBeGreaterThan(0);
    expect(await erp.everyRow(`${path}?${query}`)).toEqual(expected);
  });

  it('takes more days than the calendar has as all time', async () => {
    expect((await erp.send('/orders?days=999999999999')).body.total).toBe(20_000);
  });

  it('has a few suppliers that fail inspections often', async () => {
    const failures = await erp.everyRow('/inspections?result=failed');
    const bySupplier = Map.groupBy(failures, ({ supplier_id }) => supplier_id);

    expect([...bySupplier.values()].filter(({ length }) => length > 15)).toHaveLength(4);
  });

  it("keeps the unit price when a quantity changes, and leaves other tenants' orders", async () => {
    const { body: before } = await erp.send('/orders/7');
    const globex = await erp.send('/orders/7', { token: 'globex' });
    const quantity = Number(before.quantity) * 2;
    await erp.send('/orders/7', { method: 'PATCH', body: { quantity } });

    const { body: after } = await erp.send('/orders/7');
    expect(after).toEqual({ ...before, quantity, amount: Number(before.amount) * 2 });
    expect((await erp.send('/orders/7', { token: 'globex' })).text).toBe(globex.text);
  });

  it('creates a pending order, but only for a known supplier and material', async () => {
    const order = {
      material_code: 'MAT-0042',
      supplier_id: 3,
      quantity: 10,
      amount: 99.5,
      margin_rate: 0.2,
      due_date: '2025-08-01',
    };
    const create = async (changes: object) =>
      (await erp.send('/orders', { method: 'POST', body: { ...order, ...changes } })).body;

    expect(await create({ supplier_id: 999 })).toMatchObject({ code: 'unknown_supplier' });
    expect(await create({ material_code: 'X' })).toMatchObject({ code: 'unknown_material' });
    await create({});
    expect((await erp.send('/orders/20001')).body).toEqual({
      ...order,
      order_id: 20_001,
      status: 'pending',
      order_date: '2025-06-30',
    });
  });
});
