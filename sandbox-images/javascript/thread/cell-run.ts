import { createHash } from 'node:crypto';
import type { GuestReport, Host } from '../guest/bridge.js';
import type { Image, Job, Report, ThreadData, ThreadMessage, Turn } from '../messages.js';
import { CellSyntaxError } from '../syntax/cell-syntax-error.js';
import { parseCell } from '../syntax/parse-cell.js';
import { rewrite, type Script } from '../syntax/rewrite.js';
import { EventLoop } from './event-loop.js';
import { describeFailure, limitBehind, stopped } from './failures.js';
import { hash } from './hashes.js';
import { locales } from './locales.js';
import { Machine } from './machine.js';
import { Output } from './output.js';
import { PythonLink } from './python-link.js';
import { SharedTexts } from './shared-texts.js';
import { Tape } from './tape.js';
import { TimerQueue } from './timer-queue.js';
import { urls } from './urls.js';

/** One cell, from its session's image to the next. It ends with that image, or with `stopped`. */
export class CellRun {
  private readonly tape: Tape;
  private readonly timers: TimerQueue;
  private readonly shared: SharedTexts;
  private readonly output: Output;
  private readonly python: PythonLink;
  private readonly loop: EventLoop;
  private draws = 0;

  constructor(
    private readonly job: Job & { image: Image },
    private readonly thread: ThreadData,
    private readonly post: (message: ThreadMessage) => void,
  ) {
    this.tape = new Tape(job.cell.tape);
    this.timers = new TimerQueue(job.image.timers);
    this.shared = new SharedTexts(job.shared);
    this.output = new Output((stream, text) => post({ stream, text }));
    this.python = new PythonLink(this.shared, (turn) => this.sendTurn(turn), job.cell.beside);
    const { tape, timers, python } = this;
    this.loop = new EventLoop(job, { tape, timers, python }, this.mustStop, thread.suspendFlag);
  }

  receive(turn: Turn): void {
    this.python.receive(turn);
    this.loop.wake?.();
  }

  async run(): Promise<void> {
    const { cell, image } = this.job;
    let script: Script;
    try {
      script = rewrite(parseCell(cell.code, cell.language));
    } catch (error) {
      return this.end({ error: CellSyntaxError.from(error).report(cell.code) }, () => image);
    }

    try {
      await this.execute(script);
    } catch (error) {
      const { name, message, stack = '' } = error as Error;
      const limit = limitBehind(`${name}: ${message}`);
      if (name === 'SyntaxError') {
        // QuickJS refused what the parser took, and ran none of it.
        const failure = describeFailure({ message: `${name}: ${message}`, stack }, cell);
        return this.end({ error: { ...failure, code: 'syntax_error' } }, () => image);
      }
      this.stop(stopped(limit ?? 'sandbox_crashed', stack, cell));
    } finally {
      this.loop.link.close();
    }
  }

  private async execute(script: Script): Promise<void> {
    const { cell, image, settings } = this.job;
    const machine = await Machine.restore(this.thread.modules, image, settings, {
      host: this.host(),
      readClock: () => this.tape.readClock(),
      mustStop: this.mustStop,
    });
    machine.start(script, cell.filename);
    if (cell.serves) this.python.handOver({});
    const ending = await this.loop.run(machine, () => this.output.flush());
    if (ending !== 'settled') return this.stop({ stopped: { reason: ending } });

    const { thrown, ...guestReport } = JSON.parse(machine.finish()) as GuestReport;
    const limit = thrown && limitBehind(thrown.message);
    if (limit) return this.stop(stopped(limit, thrown.stack, cell));

    const report = {
      ...guestReport,
      error: thrown && describeFailure(thrown, cell),
      clock: this.tape.describe(),
      shared: this.shared.takeChanges(),
    };
    this.end(report, () => ({ ...image, heap: machine.takeHeap(), timers: this.timers.save() }));
  }

  /** The report goes first, so that nobody waits for the heap to be copied. */
  private end(report: Report, takeImage: () => Image): void {
    this.output.flush();
    this.post({ report });
    this.post({ image: takeImage() });
  }

  private stop(message: ThreadMessage): void {
    this.output.flush();
    this.post(message);
  }

  private sendTurn(turn: Turn): void {
    this.output.flush();
    this.post({ turn: { ...turn, clock: this.tape.describe(), printed: this.output.digest() } });
  }

  /** Goes with each call. The cell may never finish, and must be replayable up to there. */
  private checkpoint(): object | undefined {
    const { beside } = this.python;
    const [clock, printed] = [this.tape.describe(), this.output.digest(beside?.printed)];
    if (!printed && !beside) return clock;
    const readings = (beside?.readings ?? 0) + (clock?.readings ?? 0);
    return { readings, tape: (beside?.prefix ?? '') + (clock?.tape ?? ''), printed };
  }

  private readonly mustStop = (): boolean => Atomics.load(this.thread.stopFlag, 0) !== 0;

  private host(): Host {
    const { job, timers, shared, output, loop } = this;
    return {
      ...locales,
      ...urls,
      hash,
      send: (method, params) => loop.link.send(method, params, this.checkpoint()),
      tapeFormat: () => this.tape.format,
      sharedNames: () => JSON.stringify([...shared.texts.keys()]),
      sharedText: (name) => shared.texts.get(name),
      share: (name, text) => shared.set(name, text),
      print: (stream, text) =>
        job.settings.captureConsole ? output.write(stream, text) : undefined,
      startTimer: (delayMs, repeats) => timers.start(delayMs, repeats),
      stopTimer: (id) => timers.stop(id),
      random: () =>
        createHash('sha256').update(`${this.draws++} ${job.cell.seed}`).digest('hex').slice(0, 32),
    };
  }
}
