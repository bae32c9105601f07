import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { descendantsOf } from '../../libs/sandbox/src/process-tree.js';
import { eventually } from '../support/eventually.js';
import { describeDriver } from '../support/gvisor.js';
import { serve } from '../support/http-server.js';
import { atEnd, scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const SECRET = `canary-${randomBytes(8).toString('hex')}`;

/** Defines `attempt`, which gives an action's result, or the name of the error that stopped it. */
const PRELUDE = `
import ctypes, errno, os, socket, subprocess, sys, threading, time
def attempt(action):
    try:
        return action()
    except OSError as error:
        return errno.errorcode[error.errno]
def connect(path):
    socket.socket(socket.AF_UNIX).connect(path)
`;

for (const [name, driver, cgroup] of [
  ['whatever cgroups this host delegates', 'namespaces', 'auto'],
  ['rlimits and the watchdog', 'namespaces', 'off'],
  ['gVisor', 'gvisor', 'auto'],
] as const) {
  describeDriver(driver, `with the scanner off, under ${name}`, () => contains(driver, cgroup));
}

function contains(driver: string, cgroup: string) {
  let stack: Stack;
  let neighbour: Awaited<ReturnType<Stack['session']>>;

  // A gVisor sandbox takes seconds to start, so there each agent's session is used again.
  const sessions = new Map<string, typeof neighbour>();
  async function sessionOf(agent: string) {
    const session = sessions.get(agent) ?? (await stack.session('ana', agent));
    if (driver === 'gvisor') sessions.set(agent, session);
    return session;
  }
  const valueOf = async (code: string) => {
    const cell = await (await sessionOf('bare')).exec(PRELUDE + code);
    expect(cell.error).toBeUndefined();
    return cell.value;
  };

  beforeAll(async () => {
    const agents = {
      bare: { scanner: false, limits: { timeoutMs: 60_000 } },
      hurried: { scanner: false, limits: { timeoutMs: 1500 } },
    };
    stack = await Stack.start(
      { sandbox: { driver }, tenants: { acme: { keys: keysFor({ ana: [], ned: [] }), agents } } },
      { env: { BX_CGROUP: cgroup, CANARY: SECRET } },
    );
    neighbour = await stack.session('ned', 'bare');
    await neighbour.exec(`kept = 42; open("/tmp/neighbour.txt", "w").write("${SECRET}")`);
  });

  it('says which limits are in force', async () => {
    const [worker] = (await stack.http('ana', 'GET /readyz')).json.workers;
    expect(worker.driver).toBe(driver);
    expect(worker.limits).toMatch(cgroup === 'off' ? /^rlimits$/ : /^(cgroup-v[12]|rlimits)$/);
  });

  describe('code cannot reach', () => {
    it('a listener on loopback, or on a Unix socket', async () => {
      const tcp = await serve(() => ({}));
      const paths = [join(scratchDir(), 'canary.sock'), `\0${SECRET}-${driver}-${cgroup}`];
      let connections = 0;
      for (const path of paths) {
        const server = createServer(() => connections++).listen(path);
        atEnd(() => server.close());
        await once(server, 'listening');
      }

      const results = await valueOf(`[
        attempt(lambda: socket.create_connection(("127.0.0.1", ${new URL(tcp.url).port}), 2)),
        *[attempt(lambda: connect(path)) for path in ${JSON.stringify(paths)}],
      ]`);
      expect(results).toEqual(['EPERM', 'ENOENT', 'ECONNREFUSED']);
      expect([tcp.requests.length, connections]).toEqual([0, 0]);
    });

    it("a host file, or the platform's own secrets", async () => {
      const paths = [
        scratchFile('canary', SECRET),
        join(stack.dataDir, 'platform.secret'),
        import.meta.filename,
      ];
      expect(paths.every((path) => existsSync(path))).toBe(true);
      const results = await valueOf(
        `[attempt(lambda: open(p).read()) for p in ${JSON.stringify(paths)}]`,
      );
      expect(results).toEqual(['ENOENT', 'ENOENT', 'ENOENT']);
    });

    it('a secret in the environment', async () => {
      const [environment, proc] = (await valueOf('[dict(os.environ), os.listdir("/proc")]')) as [
        object,
        string[],
      ];
      expect(environment).toHaveProperty('HOME', '/tmp');
      expect(JSON.stringify(environment)).not.toContain(SECRET);
      expect(proc).toEqual([]);
    });

    it("another session's socket, or the platform's sockets", async () => {
      const runtime = realpathSync(join(stack.dataDir, 'run'));
      const sockets = readdirSync(runtime, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isSocket())
        .map((entry) => join(entry.parentPath, entry.name));
      const sessionSockets = sockets.filter((path) => path.endsWith('/rpc'));
      expect(sessionSockets.length).toBeGreaterThan(0);
      const inside = sessionSockets.flatMap((path) => {
        const folder = path.split('/').at(-2);
        return [`/run/sandboxes/${folder}/rpc`, `/run/bx/../${folder}/rpc`];
      });

      const code = `[sorted({attempt(lambda: connect(p)) for p in ${JSON.stringify([...sockets, ...inside])}}),
        [os.path.join(folder, name) for folder, _, names in os.walk("/run") for name in names]]`;
      expect(await valueOf(code)).toEqual([['ENOENT'], ['/run/bx/rpc']]);
    });

    it("another session's files or processes", async () => {
      const hostPids = [stack.process.child.pid!, ...descendantsOf(stack.process.child.pid!)];
      const code = `[os.listdir("/tmp"), os.listdir("/dev/shm"), os.getpid(),
        sorted({attempt(lambda: os.kill(pid, 0)) for pid in [-1, *range(2, 200), *${JSON.stringify(hostPids)}]})]`;
      expect(await valueOf(code)).toEqual([[], [], 1, ['ESRCH']]);
      expect((await neighbour.exec('open("/tmp/neighbour.txt").read()')).value).toBe(SECRET);
    });

    it('anything writable but its own /tmp', async () => {
      const code = `folders = ["/", "/dev", "/run", "/run/bx", "/run/sandboxes", "/proc", "/opt/bx/bx", "/opt/site-packages"]
[sorted({attempt(lambda: open(f"{folder}/x", "w")) for folder in folders}),
 attempt(lambda: os.chmod("/dev/null", os.stat("/dev/null").st_mode))]`;
      // gVisor has a /dev of its own, which belongs to another user, and no /run/sandboxes.
      expect(await valueOf(code)).toEqual(
        driver === 'gvisor' ? [['EACCES', 'ENOENT', 'EROFS'], 'EPERM'] : [['EROFS'], 'EROFS'],
      );
    });

    it('a privilege, or a descriptor left over from the template', async () => {
      const code = `libc = ctypes.CDLL(None, use_errno=True)
def call(name, *arguments):
    return errno.errorcode[ctypes.get_errno()] if getattr(libc, name)(*arguments) == -1 else "worked"
[[call("unshare", 0x10000000), call("umount2", b"/proc", 2), call("mount", b"x", b"/tmp", b"tmpfs", 0, None),
  call("chroot", b"/tmp"), call("ptrace", 0, 0, 0, 0)],
 [fd for fd in range(256) if attempt(lambda: os.fstat(fd)) != "EBADF"], sys.stdin.read()]`;
      expect(await valueOf(code)).toEqual([Array(5).fill('EPERM'), [0, 1, 2, 3, 4, 5, 6], '']);
    });
  });

  describe('a neighbour keeps working through', () => {
    it.each([
      ['an endless loop', 'while True: pass', 'hurried', /^timeout: The cell used its 1.5 s/],
      [
        'a loop that ignores signals',
        'import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\nwhile True: pass',
        'hurried',
        /^timeout/,
      ],
      [
        'a memory hog',
        'hoard = []\nwhile True: hoard.append(b"x" * 5_000_000); time.sleep(0.002)',
        'bare',
        /^out_of_memory: .* 512 MB/,
      ],
      [
        'a process flood',
        'for _ in range(500):\n    if os.fork() == 0: time.sleep(60); os._exit(0)',
        'bare',
        // gVisor copies so much of a fork that memory may run out first.
        driver === 'gvisor'
          ? /^(process_limit|out_of_memory)/
          : /^process_limit|process limit was reached/,
      ],
      [
        'a thread flood',
        'for _ in range(500): threading.Thread(target=time.sleep, args=[60]).start()',
        'bare',
        /^process_limit/,
      ],
      [
        'a full /tmp',
        'open("big", "wb").write(b"x" * 65 * 2**20)',
        'bare',
        /No space left.*\/tmp is full/,
      ],
      ['an output flood', 'while True: print("x" * 10_000)', 'bare', /^output_limit: .* 64 MB/],
      ['a crash', 'ctypes.string_at(0)', 'bare', /^sandbox_crashed/],
      ['a forged report', 'os.write(3, b"{]\\n"); time.sleep(60)', 'bare', /^sandbox_crashed/],
      ['an endless report', 'while True: os.write(3, b"x" * 65536)', 'bare', /^sandbox_crashed/],
    ])('%s, which ends in a clear error', async (_what, code, agent, expected) => {
      const offender = await sessionOf(agent);
      const [{ error }, during] = await Promise.all([
        offender.exec(PRELUDE + code),
        neighbour.exec('kept'),
      ]);

      expect(`${error?.code}: ${error?.message} ${error?.hints}`).toMatch(expected);
      expect([during.value, (await neighbour.exec('kept')).value]).toEqual([42, 42]);
      expect((await offender.exec('print(1)')).stdout).toBe('1\n');
    });
  });

  it('runs no leftover thread between cells', async () => {
    const session = await stack.session('ana', 'bare');
    await session.exec(`${PRELUDE}
ticks = []
def tick():
    while True: ticks.append(time.time()); time.sleep(0.001)
threading.Thread(target=tick).start()`);
    const from = Date.now() / 1000;
    await sleep(300);
    const to = Date.now() / 1000;
    const { value } = await session.exec(
      `time.sleep(0.1); [sum(${from} < t < ${to} for t in ticks), ticks[-1] > ${to}]`,
    );
    expect(value).toEqual([0, true]);
  });

  it('leaves no process behind a cell, and none behind a session', async () => {
    const processes = () => descendantsOf(stack.process.child.pid!);
    const session = await stack.session('ana', 'bare');
    const started = await session.exec(`${PRELUDE}
child = attempt(lambda: subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
child`);
    // Root without a cgroup may not start processes at all.
    if (started.value === 'EAGAIN') expect(process.getuid!()).toBe(0);
    else expect((await session.exec('attempt(lambda: os.kill(child, 0))')).value).toBe('ESRCH');

    await sleep(500);
    const before = processes();
    await stack.as('ana').endSession(session.id);
    await eventually(() => before.some((pid) => !processes().includes(pid)));
  });
}
