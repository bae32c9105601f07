import type { AuditExportQuery, AuditFilter } from '@bx/contract';
import { interleave, median, rounded, timed, verdict } from '../figures.js';
import { residentMb } from '../memory.js';
import type { Rig } from '../rig.js';
import { auditLogOf, type FilledLog } from './audit-log-of.js';

const ROUNDS = 40;
const PAGE = 50;

/** Each filter, and how many records its first page must have. */
const FILTERS: Record<string, [(log: FilledLog) => AuditFilter, number]> = {
  time: [({ midway }) => midway, PAGE],
  person: [() => ({ subject: 'person7' }), PAGE],
  'person, long gone': [() => ({ subject: 'leaver' }), PAGE],
  agent: [() => ({ agent: 'agent7' }), PAGE],
  operation: [() => ({ operation: 'erp.operation7' }), PAGE],
  outcome: [() => ({ outcome: 'denied' }), PAGE],
  'agent and outcome': [() => ({ agent: 'agent0', outcome: 'denied' }), PAGE],
  'time and agent': [({ midway }) => ({ ...midway, agent: 'agent7' }), PAGE],
  'business id': [() => ({ businessId: '4711' }), 10],
};

/** Each resolves to how many records it went through. */
const WHOLE_LOG: Record<string, (log: FilledLog) => Promise<number>> = {
  'export as JSON Lines': (log) => countExported(log, 'jsonl'),
  'export as CSV': (log) => countExported(log, 'csv'),
  verify: async ({ client }) => (await client.verifyAudit()).records,
};

export async function audit(rig: Rig): Promise<boolean> {
  console.log('\nThe audit log with 100,000 records and with a million');
  const logs = [await auditLogOf(rig, 100_000), await auditLogOf(rig, 1_000_000)] as const;
  const [slowdown, growth] = [await comparePages(...logs), await compareMemory(...logs)];
  return [
    verdict('a page in at most twice the time', slowdown <= 2),
    verdict('ten times the records in at most 1.25 times the memory', growth <= 1.25),
  ].every(Boolean);
}

async function comparePages(small: FilledLog, large: FilledLog): Promise<number> {
  const rows = new Map<string, { ratio: number }>();
  for (const [name, [filterFor, expected]] of Object.entries(FILTERS)) {
    const timePage = (log: FilledLog): Promise<number> =>
      timed(`${name}: ${expected}`, async () => {
        const query = { ...filterFor(log), order: 'newest', limit: PAGE } as const;
        return `${name}: ${(await log.client.auditPage(query)).items.length}`;
      });
    const times = await interleave(
      { rounds: ROUNDS },
      { small: () => timePage(small), large: () => timePage(large) },
    );
    const [few, many] = [median(times.small), median(times.large)];
    const row = {
      '100,000: ms': rounded(few),
      '1,000,000: ms': rounded(many),
      ratio: rounded(many / few),
    };
    rows.set(name, row);
  }
  console.table(Object.fromEntries(rows));
  return Math.max(...rows.values().map(({ ratio }) => ratio));
}

async function compareMemory(small: FilledLog, large: FilledLog): Promise<number> {
  const rows = new Map<string, { ratio: number }>();
  for (const [name, work] of Object.entries(WHOLE_LOG)) {
    const [few, many] = [await measure(small, work), await measure(large, work)];
    const row = {
      '100,000: peak MB': few.peakMb,
      '1,000,000: peak MB': many.peakMb,
      ratio: rounded(many.peakMb / few.peakMb),
      '1,000,000: s': many.seconds,
    };
    rows.set(name, row);
  }
  console.table(Object.fromEntries(rows));
  return Math.max(...rows.values().map(({ ratio }) => ratio));
}

/** The peak is of the server's resident memory. */
async function measure(
  log: FilledLog,
  work: (log: FilledLog) => Promise<number>,
): Promise<{ peakMb: number; seconds: number }> {
  let peakMb = 0;
  const sampling = setInterval(() => (peakMb = Math.max(peakMb, residentMb(log.pid))), 50);
  const start = performance.now();
  const records = await work(log).finally(() => clearInterval(sampling));
  if (records < log.records) throw new Error(`Only ${records} of ${log.records} records came`);
  return { peakMb: rounded(peakMb), seconds: rounded((performance.now() - start) / 1000) };
}

async function countExported(
  { client }: FilledLog,
  format: AuditExportQuery['format'],
): Promise<number> {
  const { body } = await client.exportAudit({ format });
  let lines = 0;
  for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? [])
    lines += text.split('\n').length - 1;
  return lines;
}
