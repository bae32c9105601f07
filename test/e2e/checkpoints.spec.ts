import { createPublicKey, verify } from 'node:crypto';
import { AuditLog } from '@bx/audit';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { openDatabase } from '../support/stored-data.js';

let stack: Stack;

const bx = (subject: string, ...args: string[]) =>
  runBx(['audit', ...args], { env: { BX_URL: stack.url, BX_API_KEY: secretOf(subject) } });

/** Each tenant's auditor is named after it. */
async function append(tenant: string, count: number) {
  const db = await openDatabase(stack.databaseUrl, stack.keyring);
  const log = new AuditLog(db);
  for (let n = 0; n < count; n++) await log.append({ tenant, subject: 'ana' }, { kind: 'call' });
  await db.close();
}

async function saveCheckpoint(tenant: string) {
  return scratchFile('checkpoint.json', (await bx(tenant, 'checkpoint')).stdout);
}

beforeAll(async () => {
  const tenant = (name: string) => [
    name,
    { keys: keysFor({ [name]: ['auditor'], [`${name}-guest`]: [] }) },
  ];
  stack = await Stack.start({ tenants: Object.fromEntries(['grown', 'cut', 'empty'].map(tenant)) });
});

describe('a checkpoint', () => {
  it('is signed as docs/reference/formats.md says, by a published key that no other tenant has', async () => {
    const { signature, ...signed } = await stack.as('grown').checkpoint();
    const [own] = await stack.as('grown-guest').signingKeys();
    const key = createPublicKey({
      format: 'jwk',
      key: { kty: 'OKP', crv: 'Ed25519', x: own!.publicKey },
    });

    expect(signature).toMatchObject(own!);
    expect(
      verify(
        null,
        Buffer.from(JSON.stringify(signed)),
        key,
        Buffer.from(signature.value, 'base64url'),
      ),
    ).toBe(true);
    expect(await stack.as('cut').signingKeys()).not.toContainEqual(own);
    await expect(stack.as('grown-guest').checkpoint()).rejects.toMatchObject({ code: 'forbidden' });
  });

  it.each([
    ['grown', 3],
    ['empty', 0],
  ])('still holds for the %s chain after more records', async (tenant, count) => {
    await append(tenant, count);
    const file = await saveCheckpoint(tenant);
    await append(tenant, 2);
    expect(await bx(tenant, 'verify', '--checkpoint', file)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('records of the checkpoint'),
    });
  });

  it('shows a cut-off tail, and then a rewritten one, that the chain alone does not', async () => {
    await append('cut', 5);
    const file = await saveCheckpoint('cut');
    const check = async () => {
      expect((await stack.as('cut').verifyAudit()).ok).toBe(true);
      const { exitCode, stdout } = await bx('cut', 'verify', '--checkpoint', file, '--json');
      return { exitCode, ...JSON.parse(stdout) };
    };

    for (const table of ['audit_records', 'audit_payloads']) {
      await stack.sql(`DELETE FROM ${table} WHERE tenant = 'cut' AND seq > 3`);
    }
    expect(await check()).toMatchObject({
      exitCode: 1,
      firstBroken: 4,
      reason: expect.stringContaining('cut off'),
    });

    await append('cut', 4);
    expect(await check()).toMatchObject({
      exitCode: 1,
      firstBroken: 5,
      reason: expect.stringContaining('rewritten'),
    });
  });

  it("is refused if it was edited, is another tenant's, or is no checkpoint", async () => {
    const edited = { ...(await stack.as('grown').checkpoint()), records: 1 };
    const files = [
      [scratchFile('edited.json', JSON.stringify(edited)), 'changed after it was signed'],
      [await saveCheckpoint('cut'), "not your tenant's key"],
      [scratchFile('other.json', '{}'), 'is not a checkpoint'],
      [scratchFile('half.json', '{"type'), 'not complete JSON'],
    ] as const;
    for (const [file, why] of files) {
      expect(await bx('grown', 'verify', '--checkpoint', file)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringContaining(why),
      });
    }
  });

  it('is not compared by half', async () => {
    const { status, json } = await stack.http('grown', 'GET /v1/audit/verify?records=2');
    expect([status, json.detail]).toEqual([400, expect.stringContaining('both records and head')]);
  });
});
