import { request } from 'undici';
import { AGENT } from '../cells.js';
import { verdict } from '../figures.js';
import { peakMb } from '../memory.js';
import type { Rig } from '../rig.js';
import { startTenants, type Tenant } from './tenants.js';

const HEAP_MB = 192;
const GROWTH_MB = 128;
const QUICK_MS = 2000;
const MB = 2 ** 20;

const RAW_SOCKET = `
import socket
link = socket.socket(socket.AF_UNIX)
link.connect("/run/bx/rpc")
def send(chunks):
    try:
        for chunk in chunks:
            link.sendall(chunk)
    except OSError:
        pass
    return link.makefile().readline()
`;

/** Input far past each limit, with each role's heap capped. A role that ran out would die. */
export async function inputLimits(rig: Rig): Promise<boolean> {
  const { tenants, processes } = await startTenants(rig, {
    count: 1,
    agents: { [AGENT]: { scanner: { enabled: false } } },
    env: { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` },
  });
  const [{ bx, key, run }] = tenants as [Tenant];
  await run();
  const { id } = await bx.createSession(AGENT);
  const peaks = (): number[] => Object.values(processes).map(({ pid }) => peakMb(pid));
  const before = peaks();

  async function send(method: string, path: string, body: string | Buffer[]): Promise<string> {
    const headers = { authorization: `Bearer ${key}` };
    // Sent in chunks, with no length to refuse it by.
    const content = typeof body === 'string' ? body : (body.values() as never);
    const response = await request(bx.urlOf(path), { method, headers, body: content });
    return response.body.text();
  }
  const cells = `/v1/sessions/${id}/cells`;
  const post = (body: string | Buffer[]) => () => send('POST', cells, body);
  const cell = (code: string): (() => Promise<string>) => post(JSON.stringify({ code }));
  const gigabyte = Array<Buffer>(1024).fill(Buffer.alloc(MB, 'x'));
  const goal = JSON.stringify({ agent: AGENT, goal: 'x'.repeat(900_000) });

  const cases: [input: string, attempt: () => Promise<string>, refusal: RegExp][] = [
    ['900,000 characters of code', cell('x'.repeat(900_000)), /100,?000/],
    ['900,000 characters of goal', () => send('POST', '/v1/runs', goal), /50,?000/],
    ['1 GB of body', post(gigabyte), /too_large/],
    ['1 GB of upload', () => send('PUT', `/v1/sessions/${id}/files/a.csv`, gigabyte), /too_large/],
    ['a body nested 500,000 deep', post('['.repeat(5e5) + ']'.repeat(5e5)), /invalid_request/],
    ['code nested 40,000 deep', cell('('.repeat(4e4) + ')'.repeat(4e4)), /syntax_error/],
    ['1 GB of message', cell(`${RAW_SOCKET}send(b"x" * ${MB} for _ in range(1024))`), /over 1 MB/],
    [
      'a message nested 400,000 deep',
      cell(`${RAW_SOCKET}send([b"[" * 400_000 + b"]" * 400_000 + b"\\n"])`),
      /nested over/,
    ],
    ['endless output', cell('while True: print("x" * 100_000)'), /output_limit/],
    ['a 100 MB value', cell(`"x" * ${100 * MB}`), /value cut/],
  ];

  const rows: Record<string, { ms: number; refused: boolean }> = {};
  for (const [input, attempt, refusal] of cases) {
    const startedAt = performance.now();
    const answer = await attempt();
    rows[input] = { ms: Math.round(performance.now() - startedAt), refused: refusal.test(answer) };
    if (!rows[input].refused) console.error(answer.slice(-500));
  }
  await run();
  const growth = Math.max(...peaks().map((peak, role) => peak - (before[role] ?? 0)));

  console.log(`Input past each limit, with heaps capped at ${HEAP_MB} MB`);
  console.table(rows);
  console.log(`No role's peak memory grew by more than ${Math.ceil(growth)} MB.`);
  const isMet = Object.values(rows).every(({ ms, refused }) => refused && ms < QUICK_MS);
  return verdict(`each refused within ${QUICK_MS / 1000} s`, isMet && growth < GROWTH_MB);
}
