import { CellOutput } from '../cell-output.js';
import type { Execution, ExecutionRequest, Runtime } from '../sandbox.js';
import { besideOf, joinTapes, otherThan, splitTapes } from './joint-tape.js';
import { Referee } from './referee.js';
import type { Turn } from './turn.js';

const GAVE_UP = {
  code: 'sandbox_crashed',
  message: 'The other language stopped answering. The session is as the previous cell left it.',
};

/** The terms on which a cell may call the session's other language. */
export interface OtherLanguage {
  /** If absent, as in a replay, it is allowed only if the cell's tape shows that it was. */
  isAllowed?: boolean;
  /** That language's own time in the cell. */
  timeoutMs: number;
  /** Has the calls on that kernel's socket count as this cell's. */
  connect(socketPath: string): Promise<void>;
}

export interface Kernels {
  run(runtime: Runtime, request: ExecutionRequest): Promise<Execution>;
  isAlive(runtime: Runtime): boolean;
  /** Starts the kernel if need be. */
  socketOf(runtime: Runtime): Promise<string>;
  /** Stores changes to `bx.shared`. False if they break its rules. */
  share(changes: Turn['shared']): boolean;
}

/** One cell. Once it calls the other language, that kernel runs a cell too, which only serves. */
export class JointCell {
  private readonly output: CellOutput;
  private readonly tapes: ReturnType<typeof splitTapes>;
  private readonly referee: Referee;
  private readonly abandoning = new AbortController();
  private serving: Promise<Execution> | undefined;

  constructor(
    private readonly kernels: Kernels,
    private readonly runtime: Runtime,
    private readonly request: ExecutionRequest,
    private readonly other: OtherLanguage,
  ) {
    this.output = new CellOutput(request.onOutput);
    this.tapes = splitTapes(request.clock);
    this.referee = new Referee(other.isAllowed ?? !!this.tapes, () => {
      // It ends before the cell only if it has failed, and then nothing can answer the caller.
      this.serving ??= this.serve().finally(() => this.abandoning.abort());
      this.serving.catch(() => undefined);
    });
  }

  async run(): Promise<Execution> {
    const { kernels, referee, runtime, request, tapes } = this;
    const other = otherThan(runtime);
    const own = await this.runPart(runtime, {
      ...request,
      clock: tapes?.[runtime] ?? request.clock,
    });
    if (!this.serving) return own;

    const hasOtherFailed = this.abandoning.signal.aborted;
    this.output.reopen();
    if (!kernels.isAlive(runtime) || !referee.end(other, own.shared)) this.abandoning.abort();
    const served = await this.serving;
    if (kernels.isAlive(runtime) && kernels.isAlive(other)) return merged(own, served, other);

    const isOthersFault = hasOtherFailed || kernels.isAlive(runtime);
    const error = isOthersFault ? (served.error ?? GAVE_UP) : own.error;
    return { ...this.output.read(), value: null, artifacts: [], error };
  }

  private async serve(): Promise<Execution> {
    const { request, other, tapes } = this;
    const runtime = otherThan(this.runtime);
    await other.connect(await this.kernels.socketOf(runtime));
    return this.runPart(runtime, {
      ...request,
      ...{ code: '', language: runtime, clock: tapes?.[runtime] },
      ...{ timeoutMs: other.timeoutMs, wallTimeMs: Infinity },
    });
  }

  private runPart(runtime: Runtime, request: ExecutionRequest): Promise<Execution> {
    const { kernels, referee, output, tapes } = this;
    const other = otherThan(runtime);
    return kernels.run(runtime, {
      ...request,
      signal: AbortSignal.any([request.signal, this.abandoning.signal]),
      waitedMs: async () => (await request.waitedMs()) + referee.awayMs(runtime),
      crossing: {
        output,
        serves: runtime !== this.runtime,
        beside: tapes && besideOf(other, tapes[other]),
        async onTurn(turn) {
          if (!kernels.share(turn.shared)) return undefined;
          output.reopen();
          return referee.pass(runtime, turn);
        },
      },
    });
  }
}

/** The one that served ended last, so it has all of the output. */
function merged(own: Execution, served: Execution, other: Runtime): Execution {
  const facts = [
    ...(own.facts ?? []).filter(({ code }) => code !== 'output_cut'),
    ...(served.facts ?? []),
  ];
  const artifacts = [...served.artifacts, ...own.artifacts].map((one) => [one.name, one] as const);
  return {
    ...own,
    ...{ stdout: served.stdout, stderr: served.stderr, error: own.error ?? served.error, facts },
    artifacts: [...new Map(artifacts).values()],
    clock: joinTapes(besideOf(other, served.clock), own.clock),
  };
}
