import { AuditLog } from '@bx/audit';
import type { Run } from '@bx/contract';
import type { Database } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { demoErp } from '../support/demo-erp.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { openDatabase } from '../support/stored-data.js';

let stack: Stack;
let db: Database;
let model: Awaited<ReturnType<typeof startModelServer>>;

/** A run whose goal, plan, code, call, output, artifact and answer all hold the word. */
function runAbout(
  word: string,
  { subject = 'ana', sessionId = undefined as string | undefined } = {},
) {
  const code = `name = "${word}"
bx.erp.add_note(id=7, text=name)
import matplotlib.pyplot as plt; plt.title(name)
print(name, "\\0", len(bx.erp.get_orders()))`;
  model.script({ text: `I will note ${word}.`, calls: [code] }, { text: `Noted ${word}.\0` });
  return stack.as(subject).run({ agent: 'buyer', goal: `Note ${word}`, sessionId });
}

async function fork(subject: string, sessionId: string): Promise<string> {
  return (await stack.http(subject, `POST /v1/sessions/${sessionId}/fork`, {})).json.id;
}

const isStored = async (word: string) => (await stack.everythingStored()).includes(word);

beforeAll(async () => {
  model = await startModelServer();
  const erp = (await demoErp()).connector;
  const silent = await serve((_request, response) => void response.destroy());
  const tenant = {
    connectors: { erp, silent: { openapi: erp.openapi, baseUrl: silent.url } },
    roles: {
      analyst: { read: ['erp.*'], writeUnattended: ['*.add_note'], write: ['erp.update_order'] },
    },
    agents: { buyer: { limits: { timeoutMs: 60_000 } } },
  };
  stack = await Stack.start({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: { ...tenant, keys: keysFor({ ana: ['analyst'], aud: ['auditor'], bo: ['admin'] }) },
      globex: { ...tenant, keys: keysFor({ gus: ['analyst', 'admin'] }), retention: '20s' },
    },
  });
  db = await openDatabase(stack.databaseUrl, stack.keyring);
  atEnd(() => db.close());
});

describe('erasing a run', () => {
  let earlier: Run;
  let run: Run;

  beforeAll(async () => {
    await runAbout('Unrelated');
    earlier = await runAbout('Earlier');
    const { sessionId } = earlier;
    run = await runAbout('Zimmermann', { sessionId });
    model.script({ calls: ['print(name)'] }, { text: 'It was Zimmermann.' });
    await stack.as('ana').run({ agent: 'buyer', goal: 'Who was it?', sessionId });
    await stack.as('ana').execute(sessionId, 'name');
  });

  it.each([
    ['ana', 403],
    ['aud', 403],
    ['gus', 404],
  ])('is refused to %s with %d', async (subject, status) => {
    expect((await stack.http(subject, `POST /v1/runs/${run.id}/erase`)).status).toBe(status);
    expect(await isStored('Zimmermann')).toBe(true);
  });

  it('leaves its text in no table, and spares what came before it and beside it', async () => {
    expect(run.cells).toMatchObject([{ status: 'succeeded', artifacts: [{}] }]);
    const checkpoint = await stack.as('bo').checkpoint();
    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('bo') };
    expect(await runBx(['audit', 'erase', '--run', run.id], { env })).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('is erased'),
    });

    expect(await isStored('Zimmermann')).toBe(false);
    expect(await isStored('Unrelated')).toBe(true);
    const { goal, answer, cells } = earlier;
    expect(await stack.as('ana').getRun(earlier.id)).toMatchObject({
      goal,
      answer,
      cells: [{ code: cells[0]!.code, stdout: cells[0]!.stdout }],
    });
    expect(
      (await stack.as('bo').audit({ runId: earlier.id })).filter(({ erased }) => erased),
    ).toEqual([]);
    expect(
      (await stack.http('ana', `GET /v1/artifacts/${run.cells[0]!.artifacts[0]!.id}`)).status,
    ).toBe(404);
    expect(await stack.as('bo').verifyAuditAgainst(checkpoint)).toMatchObject({ ok: true });
  });

  it('ends the session, and keeps who did what, the erasure included', async () => {
    await expect(stack.as('ana').execute(run.sessionId, 'name')).rejects.toMatchObject({
      code: 'session_ended',
    });
    expect(await stack.as('ana').getRun(run.id)).toMatchObject({
      status: 'succeeded',
      goal: '',
      usage: run.usage,
      cells: [{ code: '', stdout: '', notices: ['The content was erased.'] }],
    });
    expect(await Array.fromAsync(stack.as('ana').events(run.id))).toMatchObject([
      { type: 'run.finished' },
    ]);
    expect(await stack.as('bo').audit({ runId: run.id, operation: 'erp.add_note' })).toMatchObject([
      { subject: 'ana', outcome: 'ok', erased: true, payloadBytes: 0 },
    ]);
    expect(await stack.as('bo').audit({ runId: run.id, kind: 'session.erased' })).toMatchObject([
      { subject: 'bo' },
    ]);
  });

  it('ends every fork, and leaves no snapshot or journal content of any', async () => {
    const { sessionId } = await runAbout('Before');
    const early = await fork('ana', sessionId);
    await stack.as('ana').execute(early, 'print("Independent")');
    const { id } = await runAbout('Fitzgerald', { sessionId });
    const late = await fork('ana', await fork('ana', sessionId));
    expect((await stack.as('ana').execute(late, 'name')).value).toBe('Fitzgerald');

    const state = async () =>
      (
        await stack.sql(
          `SELECT DISTINCT kind FROM (
         SELECT 'snapshot' AS kind, session_id FROM snapshot_chunks
         UNION ALL SELECT 'chunk', session_id FROM call_chunks JOIN cells c ON c.id = cell_id
         UNION ALL SELECT 'call', session_id FROM calls JOIN cells c ON c.id = cell_id
           WHERE sealed_request IS NOT NULL OR sealed_outcome IS NOT NULL
       ) held WHERE session_id = ANY($1)`,
          [[sessionId, early, late]],
        )
      ).map(({ kind }) => kind);
    await eventually(async () => (await state()).includes('snapshot'));

    expect((await stack.as('bo').eraseRun(id)).sessionIds).toHaveLength(4);
    expect(await state()).toEqual([]);
    for (const each of [early, late]) {
      expect(await stack.as('ana').getSession(each)).toMatchObject({ endReason: 'erased' });
    }
    expect([await isStored('Fitzgerald'), await isStored('Independent')]).toEqual([false, true]);
  });

  it('voids an approval that the run waits for', async () => {
    model.script({ calls: ['bx.erp.update_order(id=7, status="approved") # Lindqvist'] });
    const waiting = await stack.as('ana').run({ agent: 'buyer', goal: 'Approve for Lindqvist' });
    expect(waiting.status).toBe('waiting_approval');

    expect(await stack.as('bo').eraseRun(waiting.id)).toMatchObject({ status: 'erased' });
    expect((await stack.http('bo', 'GET /v1/approvals')).json.items).toMatchObject([
      { status: 'void', code: '' },
    ]);
    expect(await isStored('Lindqvist')).toBe(false);
  });

  it('waits for a write in doubt, whose arguments a person needs to settle it', async () => {
    model.script({ calls: ['bx.silent.add_note(id=7, text="Abernathy")'] });
    const { id, status } = await stack.as('ana').run({ agent: 'buyer', goal: 'Note' });
    expect(status).toBe('in_doubt');
    await stack.as('bo').eraseRun(id, { wait: false });
    await eventually(async () => (await stack.as('ana').getRun(id)).status === 'cancelled');
    expect(await stack.as('bo').eraseRun(id, { wait: false })).toMatchObject({ status: 'pending' });

    const doubt = await eventually(
      async () => (await stack.http('bo', 'GET /v1/approvals?status=pending')).json.items[0],
    );
    expect(doubt.arguments.text).toBe('Abernathy');
    await stack.http('bo', `POST /v1/approvals/${doubt.id}/settlement`, {
      outcome: 'happened',
      comment: 'Abernathy has it',
    });
    await eventually(async () => !(await isStored('Abernathy')));
  });

  it('can be repeated', async () => {
    expect(await stack.as('bo').eraseRun(run.id)).toEqual({
      runId: run.id,
      status: 'erased',
      sessionIds: [run.sessionId],
    });
  });

  it('also takes what a stalled process records afterwards', async () => {
    const scope = { tenant: 'acme', subject: 'ana', sessionId: run.sessionId, runId: run.id };
    await new AuditLog(db).append(scope, { kind: 'model.reply', payload: 'Straggler' });
    await eventually(async () => !(await isStored('Straggler')));
    expect(await stack.as('bo').verifyAudit()).toMatchObject({ ok: true });
  });

  it('stops a run that is under way, and finishes without being asked again', async () => {
    model.script({ calls: ['print("Oyelaran", flush=True)\nimport time; time.sleep(50)'] });
    const { id } = await stack
      .as('ana')
      .run({ agent: 'buyer', goal: 'Wait for Oyelaran' }, { wait: false });
    await eventually(
      async () => (await stack.as('bo').audit({ runId: id, kind: 'cell.started' })).length,
    );

    await stack.as('bo').eraseRun(id, { wait: false });
    await eventually(async () => !(await isStored('Oyelaran')));
    expect(await stack.as('ana').getRun(id)).toMatchObject({ status: 'cancelled' });
  });

  it('deletes nothing if the erasure cannot be recorded', async () => {
    const { id } = await runAbout('Nakamura');
    await stack.sql(
      `ALTER TABLE audit_records ADD CONSTRAINT broken CHECK (kind <> 'session.erased') NOT VALID`,
    );
    await expect(stack.as('bo').eraseRun(id)).rejects.toMatchObject({ code: 'audit_unavailable' });
    expect((await stack.as('ana').getRun(id)).answer).toContain('Nakamura');

    await stack.sql('ALTER TABLE audit_records DROP CONSTRAINT broken');
    await eventually(async () => !(await isStored('Nakamura')));
  });

  it("gives the application's role no way to delete a payload that its chain does not declare erased", async () => {
    const { sessionId } = await runAbout('Protected');
    const count = () =>
      stack.sql('SELECT count(*) FROM audit_payloads WHERE tenant = $1', ['acme']);
    const before = await count();
    await new AuditLog(db).append(
      { tenant: 'globex', subject: 'gus', sessionId },
      { kind: 'session.erased', detail: { from: 1 } },
    );
    for (const tenant of ['acme', 'globex']) {
      await db.tenant(tenant).query('SELECT erase_audit_payloads($1)', [sessionId]);
    }
    expect(await count()).toEqual(before);
  });

  it('does not excuse a payload that it did not reach, even in the same session', async () => {
    const [{ seq }] = (await stack.as('bo').audit({ runId: earlier.id })) as [{ seq: number }];
    await stack.sql(`DELETE FROM audit_payloads WHERE tenant = 'acme' AND seq = $1`, [seq]);
    expect(await stack.as('bo').verifyAudit()).toMatchObject({
      ok: false,
      firstBroken: seq,
      reason: 'The payload is missing.',
    });
  });
});

describe('retention', () => {
  /** Moves sessions, with their runs and cells, a year into the past. */
  const age = (...ids: string[]) => {
    const shift = (column: string) => `${column} = ${column} - interval '1 year'`;
    const both = `${shift('created_at')}, ${shift('ended_at')} WHERE session_id = ANY($1)`;
    return stack.sql(
      `WITH r AS (UPDATE runs SET ${both}), c AS (UPDATE cells SET ${both})
       UPDATE sessions SET ${shift('created_at')} WHERE id = ANY($1)`,
      [ids],
    );
  };

  it('erases what is old, but not a live session, nor anything of a tenant without it', async () => {
    const [live, ended] = [
      await stack.session('gus', 'buyer'),
      await stack.session('gus', 'buyer'),
    ];
    const kept = await runAbout('Forever');
    await live.exec('word = "Living"');
    await ended.exec('word = "Closed"');
    await stack.as('gus').endSession(ended.id);
    const old = await runAbout('Abandoned', { subject: 'gus' });
    await age(live.id, ended.id, old.sessionId, kept.sessionId);

    await eventually(async () => !(await isStored('Abandoned')) && !(await isStored('Closed')));
    expect(await stack.as('gus').getSession(old.sessionId)).toMatchObject({ endReason: 'expired' });
    expect(await live.exec('word')).toMatchObject({ value: 'Living' });
    expect(await isStored('Forever')).toBe(true);
    expect(await stack.as('gus').verifyAudit()).toMatchObject({ ok: true });
  });

  it('spares an ended session for as long as a fork needs its cells', async () => {
    const parent = await stack.session('gus', 'buyer');
    await parent.exec('word = "Inherited"');
    const child = await fork('gus', parent.id);
    await stack.as('gus').endSession(parent.id);
    const witness = await runAbout('Witness', { subject: 'gus' });
    await age(parent.id, child, witness.sessionId);

    await eventually(async () => !(await isStored('Witness')));
    expect(await stack.as('gus').execute(child, 'word')).toMatchObject({ value: 'Inherited' });

    await stack.as('gus').endSession(child);
    await age(child);
    await eventually(async () => !(await isStored('Inherited')));
  });
});
