import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AuditLog, updateIndex } from '@bx/audit';
import type { BxClient } from '@bx/client';
import { Database, Keyring } from '@bx/runtime';
import type { Rig } from '../rig.js';

const TENANT = 'bench';
const AT_ONCE = 2000;
const CONFIG = `tenants: { ${TENANT}: { keys: [{ subject: bench, secret: '\${BENCH_KEY}', roles: [auditor] }] } }`;

export interface FilledLog {
  records: number;
  client: BxClient;
  pid: number;
  /** The period in which a few thousand records in the middle were written. */
  midway: { from: string; to: string };
}

/** `bx up` with a Postgres of its own, and a real chain of this many calls. */
export async function auditLogOf(rig: Rig, records: number): Promise<FilledLog> {
  const [config, dataDir] = [
    join(rig.folder, `${records}.yaml`),
    join(rig.folder, String(records)),
  ];
  writeFileSync(config, CONFIG);
  const bx = rig.bx(['up', '--config', config, '--port', '0', '--data-dir', dataDir]);
  const client = rig.client(await bx.nextLine());

  const db = rig.add(new Database(`postgres://bx@localhost:5432/postgres?host=${dataDir}/run`));
  await db.unlock(new Keyring(readFileSync(join(dataDir, 'platform.secret'), 'utf8').trim()));
  const log = new AuditLog(db);
  const times: string[] = [];
  for (let done = 0; done < records; done += AT_ONCE) {
    times.push(new Date().toISOString());
    await Promise.all(Array.from({ length: AT_ONCE }, (_unused, n) => appendCall(log, done + n)));
  }
  await updateIndex(db, TENANT, records, Infinity);

  const [from = '', , to = ''] = times.slice(times.length / 2);
  return { records, client, pid: bx.pid, midway: { from, to } };
}

/** 199 people, 19 agents and 47 operations; one call in 101 is denied, and ten touch each order. */
function appendCall(log: AuditLog, n: number): Promise<void> {
  const subject = n < 100 ? 'leaver' : `person${n % 199}`;
  const id = Math.floor(n / 10);
  return log.append(
    { tenant: TENANT, subject, agent: `agent${n % 19}`, callId: randomUUID() },
    {
      kind: 'call',
      operation: `erp.operation${n % 47}`,
      outcome: n % 101 === 0 ? 'denied' : 'ok',
      detail: { masked: [], durationMs: 12 },
      payload: { arguments: { id }, result: { order_id: id, status: 'pending', total: 99.5 } },
    },
  );
}
