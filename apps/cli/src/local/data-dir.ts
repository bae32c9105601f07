import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { BxError, messageOf } from '@bx/contract';

const RUNTIME_PREFIX = 'bx-run-';
/** Leaves room for the deepest socket within the 107 bytes that a path may have. */
const MAX_TMP_CHARS = 40;

/** The folder in which `bx up` keeps its state. One process holds it at a time. */
export class DataDir {
  /** A short, private, temporary folder for sockets. `run` in the data folder links to it. */
  readonly runtime: string;

  private constructor(
    readonly path: string,
    private readonly lock: Server,
  ) {
    this.removeRuntime();
    const parent = tmpdir().length <= MAX_TMP_CHARS ? tmpdir() : '/tmp';
    this.runtime = fs.mkdtempSync(join(parent, RUNTIME_PREFIX));
    fs.symlinkSync(this.runtime, join(path, 'run'));
  }

  static async open(wanted: string): Promise<DataDir> {
    let lock: Server | undefined;
    try {
      fs.mkdirSync(wanted, { recursive: true, mode: 0o700 });
      const path = fs.realpathSync(wanted);
      // An abstract socket is a lock that Linux releases however its holder dies.
      lock = createServer((socket) => socket.destroy()).unref();
      await once(
        lock.listen(`\0bx-${createHash('sha256').update(path).digest('hex')}`),
        'listening',
      );
      return new DataDir(path, lock);
    } catch (cause) {
      lock?.close();
      const inUse = (cause as NodeJS.ErrnoException).code === 'EADDRINUSE';
      const reason = inUse
        ? 'another bx is using it. Stop that one, or pass --data-dir'
        : messageOf(cause);
      throw new BxError(
        'data_dir_unavailable',
        `Cannot use the data folder ${wanted}: ${reason}.`,
        { cause },
      );
    }
  }

  /** A random secret, made on first use and the same ever after. */
  secret(name: string): string {
    const file = join(this.path, `${name}.secret`);
    if (!fs.existsSync(file)) {
      const options = { mode: 0o600, flush: true };
      fs.writeFileSync(`${file}.new`, randomBytes(32).toString('base64url'), options);
      fs.renameSync(`${file}.new`, file);
    }
    return fs.readFileSync(file, 'utf8').trim();
  }

  close(): Promise<void> {
    this.removeRuntime();
    return new Promise((resolve) => this.lock.close(() => resolve()));
  }

  private removeRuntime(): void {
    const link = join(this.path, 'run');
    if (!fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
    const target = fs.readlinkSync(link);
    if (basename(target).startsWith(RUNTIME_PREFIX))
      fs.rmSync(target, { recursive: true, force: true });
    fs.unlinkSync(link);
  }
}
