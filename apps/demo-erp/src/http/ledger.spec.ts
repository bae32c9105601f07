import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { ErpClient, type Request } from '../../test/erp-client.js';

describe('the ledger', () => {
  let erp: ErpClient;
  beforeEach(async () => {
    erp = await ErpClient.start();
  });
  afterEach(() => erp.close());

  const addNote = (text: string, request?: Request, order = 7) =>
    erp.send(`/orders/${order}/notes`, { method: 'POST', body: { text }, ...request });
  const update = (body: object, key?: string) =>
    erp.send('/orders/7', { method: 'PATCH', body, key });

  it('records who wrote what under which key, once however often it is sent', async () => {
    const answers = await Promise.all([1, 2, 3].map(() => addNote('Late', { key: 'k' })));

    expect(answers.map(({ status, body }) => [status, body.note_id])).toEqual(
      Array(3).fill([201, 1]),
    );
    expect(await erp.everyRow('/orders/7/notes')).toHaveLength(1);
    expect(await erp.everyRow('/ledger')).toMatchObject([
      {
        subject: 'api-token',
        operation: 'add_note',
        arguments: { id: 7, text: 'Late' },
        idempotency_key: 'k',
      },
    ]);
  });

  it('replays the first answer after the record has changed, in any field order', async () => {
    const first = await update({ status: 'approved', quantity: 5 }, 'k');
    await update({ status: 'cancelled' });

    expect((await update({ quantity: 5, status: 'approved' }, 'k')).text).toBe(first.text);
    expect((await erp.send('/orders/7')).body.status).toBe('cancelled');
  });

  it('refuses a different request under a used key', async () => {
    await addNote('Late', { key: 'k' });
    const refusal = { status: 422, code: 'idempotency_key_reused' };

    expect((await addNote('Early', { key: 'k' })).body).toMatchObject(refusal);
    expect((await addNote('Late', { key: 'k' }, 8)).body).toMatchObject(refusal);
  });

  it('keeps the keys and entries of tenants apart', async () => {
    await addNote('Late', { key: 'k' });

    expect((await addNote('Early', { key: 'k', token: 'globex' })).status).toBe(201);
    expect(await erp.everyRow('/ledger')).toMatchObject([{ tenant: 'acme' }]);
  });

  it('repeats a write that has no key', async () => {
    await addNote('Late');
    await addNote('Late');
    expect(await erp.everyRow('/ledger')).toHaveLength(2);
  });

  it('spends no key on a refused write', async () => {
    expect((await addNote('Late', { key: 'k' }, 99_999)).status).toBe(404);
    expect((await addNote('Late', { key: 'k' })).status).toBe(201);
    expect(await erp.everyRow('/ledger')).toHaveLength(1);
  });
});
