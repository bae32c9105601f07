import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '@bx/contract';
import { readLines } from '@bx/runtime';
import { CellOutput } from './cell-output.js';
import { watchCell } from './cell-watchdog.js';
import { parseTurn, type Turn } from './crossing/turn.js';
import type { KernelHost } from './kernel-host.js';
import { type KernelReport, MAX_REPORT_BYTES, parseReport } from './kernel-report.js';
import { parseStop } from './kernel-stop.js';
import {
  describeKill,
  describeRefusedAllocation,
  describeStoppedTransfer,
  type KillReason,
  MAX_OUTPUT_BYTES,
} from './kill-reasons.js';
import type {
  Execution,
  ExecutionRequest,
  InputFile,
  RestoreRequest,
  RestoreResult,
  Runtime,
  Sandbox,
  SnapshotRequest,
  SnapshotResult,
  SuspendOutcome,
} from './sandbox.js';
import { SnapshotReceiver } from './snapshots/snapshot-receiver.js';
import { SnapshotSender } from './snapshots/snapshot-sender.js';
import { parseTransferReport, type Transfer, type TransferReport } from './snapshots/transfer.js';
import { Suspension } from './suspension.js';

const STREAMS = ['stdout', 'stderr'] as const;
const STACK_WAIT_MS = 200;
const DRAIN_WAIT_MS = 1000;
const INPUT_TIMEOUT_MS = 30_000;

/** Whatever the kernel has been asked to do. */
interface Task {
  onLine: (line: string) => void;
  stop: (reason: KillReason) => void;
}

interface RunningCell extends Task {
  output: CellOutput;
  /** Where the kernel says that it stopped the cell. */
  line?: number;
  isOver?: boolean;
}

/** The worker's end of the protocol that both kernels speak. */
export class KernelSandbox implements Sandbox {
  alive = true;
  private cell: RunningCell | undefined;
  private task: Task | undefined;
  private suspension: Suspension | undefined;
  private previous: Promise<unknown> = Promise.resolve();
  private fresh = true;
  private readonly sentInputIds = new Set<string>();
  private destroyed: Promise<void> | undefined;

  constructor(
    private readonly host: KernelHost,
    private readonly runtime: Runtime,
    private readonly memoryMb: number,
  ) {
    readLines(host.control, {
      maxBytes: MAX_REPORT_BYTES,
      onLine: (line) => (this.task ? this.task.onLine(line) : this.onBroken()),
      onOverflow: () => this.onBroken(),
    });
    host.control.on('close', () => this.onBroken());
    for (const name of STREAMS) {
      host[name].on('data', (chunk: Buffer) => this.onOutput(name, chunk));
      host[name].on('close', () => {
        this.cell?.output[name].close();
        this.onBroken();
      });
    }
  }

  get socketPath(): string {
    return this.host.socketPath;
  }

  run(request: ExecutionRequest): Promise<Execution> {
    return this.inTurn(async () => {
      const output = request.crossing?.output ?? new CellOutput(request.onOutput);
      output.stderr.write(Buffer.from(await this.sendInputs(request.inputs ?? [])));
      return this.runCell(request, output);
    });
  }

  async suspend(): Promise<SuspendOutcome> {
    return (await this.suspension?.suspend()) ?? 'busy';
  }

  resume(): void {
    this.suspension?.resume();
  }

  snapshot(request: SnapshotRequest): Promise<SnapshotResult> {
    return this.inTurn(async () => {
      const receiver = new SnapshotReceiver(this.host.state, request);
      const room = this.alive ? this.host.freeBytes() : 0;
      const limits = { max_bytes: request.maxBytes, room_bytes: room < Infinity ? room : null };
      const { bytes, lost, error } = await this.transfer(
        { snapshot: limits },
        receiver,
        request.timeoutMs,
      );
      await receiver.close();
      return error ? { ok: false, ...error } : { ok: true, bytes, lost };
    });
  }

  restore({ chunks, timeoutMs, librariesDiffer = false }: RestoreRequest): Promise<RestoreResult> {
    return this.inTurn(async () => {
      if (!this.fresh) return { ok: false, message: 'Only a fresh sandbox can be restored.' };
      this.fresh = false;
      const sender = new SnapshotSender(this.host.state, chunks);
      const message = { restore: { libraries_differ: librariesDiffer } };
      const { lost, error } = await this.transfer(message, sender, timeoutMs);
      if (!error) return { ok: true, lost };
      await this.destroy();
      sender.rethrow();
      return { ok: false, message: error.message };
    });
  }

  destroy(): Promise<void> {
    this.alive = false;
    this.task?.stop('cancelled');
    return (this.destroyed ??= this.host.release());
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.previous.then(work);
    this.previous = result.catch(() => undefined);
    return result;
  }

  private send(message: object): void {
    if (!this.alive) return this.task?.stop('sandbox_crashed');
    this.host.control.write(`${JSON.stringify(message)}\n`);
    this.host.resume();
  }

  /** Resolves to a line for each file that the kernel could not keep. The next cell tries again. */
  private async sendInputs(inputs: InputFile[]): Promise<string> {
    const files = inputs.filter(({ id }) => !this.sentInputIds.has(id));
    if (files.length === 0) return '';
    async function* contents(): AsyncGenerator<Buffer> {
      for (const file of files) yield await file.read();
    }
    const sender = new SnapshotSender(this.host.state, contents());
    const message = { inputs: files.map(({ id, name, size }) => ({ id, name, size })) };
    const { lost, error } = await this.transfer(message, sender, INPUT_TIMEOUT_MS);
    sender.rethrow();
    if (error) return `The uploaded files could not be written. ${error.message}\n`;

    if (lost.length === 0) for (const { id } of files) this.sentInputIds.add(id);
    return lost.map(({ name, reason }) => `inputs/${name} is missing: ${reason}.\n`).join('');
  }

  private async transfer(
    message: object,
    transfer: Transfer,
    timeoutMs: number,
  ): Promise<TransferReport> {
    const { promise: ending, resolve: end } = Promise.withResolvers<TransferReport | KillReason>();
    const crash = (): void => end('sandbox_crashed');
    const onLine = (line: string): void => {
      const report = parseTransferReport(line);
      if (report) void transfer.finish(report).then(() => end(report));
      else crash();
      task.onLine = crash;
    };
    const task: Task = (this.task = { onLine, stop: end });

    const waitedMs = (): Promise<number> => Promise.resolve(transfer.waiting.totalMs);
    const watch = watchCell(this.host, { timeoutMs, wallTimeMs: Infinity, waitedMs }, end);
    transfer.start(crash);
    this.send(message);
    const outcome = await ending;
    watch.close();

    const breach = this.host.breach();
    const settled = typeof outcome !== 'string' && !breach && (await this.host.pause());
    this.task = undefined;
    if (settled) return outcome;

    await this.destroy();
    const reason = breach ?? (typeof outcome === 'string' ? outcome : 'sandbox_crashed');
    const cause = describeStoppedTransfer(reason, { timeoutMs, memoryMb: this.memoryMb });
    return { bytes: 0, lost: [], error: { reason: 'failed', message: cause } };
  }

  private async runCell(request: ExecutionRequest, output: CellOutput): Promise<Execution> {
    this.fresh = false;
    const { promise: ending, resolve: end } = Promise.withResolvers<KernelReport | KillReason>();
    const onLine = (line: string): void => {
      const [stop, turn] = [parseStop(line), parseTurn(line)];
      const report = stop || turn ? undefined : parseReport(line);
      if (report) void output.ended.then(() => end(report));
      else if (turn) void this.passTurn(turn, cell, request);
      else end(stop?.reason ?? 'sandbox_crashed');
      if (stop) cell.line = stop.line ?? 0;
      cell.onLine = () => end('sandbox_crashed');
    };
    const cell: RunningCell = (this.cell = { output, onLine, stop: end });
    this.task = cell;
    if (!this.alive) end('sandbox_crashed');

    this.suspension = new Suspension(this.host, watchCell(this.host, request, end));
    const { code, language, timeoutMs, seed = randomUUID(), clock, shared } = request;
    const [filename, tape, marker] = [filenameOf(request), clock?.tape ?? '', output.marker];
    const { serves, beside } = request.crossing ?? {};
    this.send({ code, language, timeoutMs, filename, marker, seed, tape, shared, serves, beside });
    const outcome = await ending;
    cell.isOver = true;
    await this.suspension.close();

    const report = await this.conclude(outcome, cell, request);
    this.cell = this.task = undefined;
    return { ...report, ...output.read(report.facts) };
  }

  private async passTurn(turn: Turn, cell: RunningCell, request: ExecutionRequest): Promise<void> {
    const { onLine } = cell;
    await cell.output.ended;
    const reply = !cell.isOver && (await request.crossing?.onTurn(turn));
    if (!reply || cell.isOver) return cell.stop('sandbox_crashed');
    cell.onLine = onLine;
    // Not `send`, which would wake a kernel that is suspended.
    this.host.control.write(`${JSON.stringify({ turn: reply })}\n`);
  }

  private async conclude(
    outcome: KernelReport | KillReason,
    cell: RunningCell,
    request: ExecutionRequest,
  ): Promise<KernelReport> {
    const limits = { ...request, runtime: this.runtime, memoryMb: this.memoryMb };
    let reason: KillReason | undefined = this.host.breach();
    if (typeof outcome !== 'string' && !reason && (await this.host.pause())) {
      if (outcome.error?.code !== 'out_of_memory' || this.runtime !== 'python') return outcome;
      return { ...outcome, error: describeRefusedAllocation(outcome.error, limits) };
    }

    // A pause may be what finds the breach.
    reason ??= this.host.breach();
    reason ??= typeof outcome === 'string' ? outcome : 'sandbox_crashed';
    const error = describeKill(reason, limits);
    const line =
      cell.line ?? (error.code === 'timeout' ? await this.runningLine(cell, request) : 0);
    this.host.kill();
    await Promise.race([cell.output.ended, sleep(DRAIN_WAIT_MS, null, { ref: false })]);
    await this.destroy();
    cell.output.close();
    return { value: null, error: { ...error, ...placeOf(line, request) }, artifacts: [] };
  }

  /** Python's stack comes from a C signal handler, so it arrives even while numpy holds the thread. */
  private runningLine(cell: RunningCell, request: ExecutionRequest): Promise<number> {
    const frame = new RegExp(`^ {2}File "${filenameOf(request)}", line (\\d{1,7}) in `);
    const found = new Promise<number>((resolve) => {
      cell.onLine = (text) => {
        const [match, stop] = [frame.exec(text), parseStop(text)];
        if (match || stop) resolve(Number(match?.[1] ?? stop?.line ?? 0));
      };
    });
    this.host.requestStack();
    return Promise.race([found, sleep(STACK_WAIT_MS, 0, { ref: false })]);
  }

  private onOutput(name: (typeof STREAMS)[number], chunk: Buffer): void {
    const { cell } = this;
    if (!cell) return;
    cell.output[name].write(chunk);
    if (cell.output[name].totalBytes > MAX_OUTPUT_BYTES) cell.stop('output_limit');
  }

  private onBroken(): void {
    this.alive = false;
    if (this.task) this.task.stop('sandbox_crashed');
    else void this.destroy();
  }
}

function placeOf(line: number, { code }: ExecutionRequest): Pick<Failure, 'line' | 'traceback'> {
  if (!line || !code) return {};
  const source = code.split(/\r\n|\r|\n/)[line - 1] ?? '';
  return { line, traceback: `Line ${line} was running:\n    ${source.trim().slice(0, 200)}` };
}

function filenameOf({ number }: ExecutionRequest): string {
  return `<cell ${number}>`;
}
