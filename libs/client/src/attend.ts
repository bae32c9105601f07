import type { InputRequest, NewAnswer, Question, Run, RunEvent } from '@bx/contract';
import { BxError } from '../../contract/src/basics.js';
import { follow } from './follow.js';
import { path } from './path.js';
import { answerBy, type AppTool, type ToolFunction, toolOf } from './tools.js';
import type { Transport } from './transport.js';

/** About two minutes of tries, so that a run's functions outlast a restart of the server. */
const PATIENT_RETRIES = 30;

const NO_LONGER_OPEN = new Set(['already_answered', 'request_closed']);

export interface AttendOptions {
  tools?: (AppTool | ToolFunction)[];
  /** Returns the person's answer. It is given one question at a time. */
  onQuestion?: (question: Question, request: InputRequest) => unknown;
  /** Shows the person the link at which they connect their account. */
  onGrant?: (url: string, request: InputRequest) => unknown;
  onEvent?: (event: RunEvent) => unknown;
  /** Stops attending, and rejects. The run goes on. */
  signal?: AbortSignal;
}

type ToolCalls = Map<string, Promise<NewAnswer>>;

/** By client, run and request, kept until the run ends, so that no tool is called twice. */
const toolCallsOf = new WeakMap<Transport, Map<string, ToolCalls>>();

export async function attend(
  transport: Transport,
  runId: string,
  options: AttendOptions,
): Promise<Run> {
  const byRun = toolCallsOf.get(transport) ?? new Map<string, ToolCalls>();
  const toolCalls = byRun.get(runId) ?? new Map<string, Promise<NewAnswer>>();
  toolCallsOf.set(transport, byRun.set(runId, toolCalls));

  const run = await new Attendant(transport, runId, options, toolCalls).attend();
  if (run.endedAt) byRun.delete(runId);
  return run;
}

class Attendant {
  private readonly begun = new Set<string>();
  private readonly failure = new AbortController();
  private readonly signal: AbortSignal;
  private readonly toolAnswers: Promise<void>[] = [];
  private lastQuestion = Promise.resolve();
  private isOver = false;

  constructor(
    private readonly transport: Transport,
    private readonly runId: string,
    private readonly options: AttendOptions,
    private readonly toolCalls: ToolCalls,
  ) {
    const { signal } = this.failure;
    this.signal = options.signal ? AbortSignal.any([signal, options.signal]) : signal;
  }

  async attend(): Promise<Run> {
    const { signal } = this;
    const route = path`/v1/runs/${this.runId}/events`;
    const patiently = { signal, reconnects: PATIENT_RETRIES };
    try {
      for await (const event of follow<RunEvent>(
        this.transport,
        route,
        'run.finished',
        patiently,
      )) {
        await this.options.onEvent?.(event);
        if (event.type === 'cell.waiting' && !(await this.beginOpenRequests())) {
          await this.lastQuestion;
          break;
        }
      }
    } finally {
      this.isOver = true;
    }
    signal.throwIfAborted();
    await Promise.all(this.toolAnswers);
    return this.getRun();
  }

  /** Whether there is a function for each. An event may be old, so the run says which are open. */
  private async beginOpenRequests(): Promise<boolean> {
    const { requests } = await this.getRun();
    const fresh = requests.filter(({ id }) => !this.begun.has(id));
    return fresh.map((request) => this.begin(request)).every(Boolean);
  }

  private begin(request: InputRequest): boolean {
    this.begun.add(request.id);
    if (request.kind === 'question') return this.ask(request);
    return request.kind === 'tool' ? this.useTool(request) : this.showLink(request);
  }

  private showLink(request: InputRequest): boolean {
    const { onGrant } = this.options;
    if (!onGrant) return false;
    Promise.resolve(onGrant(request.arguments.url as string, request)).catch((error: unknown) =>
      this.failure.abort(error),
    );
    return true;
  }

  private useTool(request: InputRequest): boolean {
    const tool = this.options.tools?.map(toolOf).find(({ name }) => name === request.name);
    if (!tool?.execute) return false;
    const answer = this.toolCalls.get(request.id) ?? answerBy(tool.execute, request);
    this.toolCalls.set(request.id, answer);
    this.toolAnswers.push(this.deliver(request, answer));
    return true;
  }

  private ask(request: InputRequest): boolean {
    const { onQuestion } = this.options;
    if (!onQuestion) return false;
    this.lastQuestion = this.lastQuestion.then(async () => {
      if (this.isOver || this.signal.aborted) return;
      await this.deliver(request, answerBy(onQuestion, request));
    });
    return true;
  }

  private async deliver({ id }: InputRequest, answer: Promise<NewAnswer>): Promise<void> {
    try {
      const options = { body: await answer, retries: PATIENT_RETRIES };
      await this.transport.request('POST', path`/v1/requests/${id}/answer`, options);
    } catch (error) {
      if (!(error instanceof BxError && NO_LONGER_OPEN.has(error.code))) this.failure.abort(error);
    }
  }

  private getRun(): Promise<Run> {
    const options = { retries: PATIENT_RETRIES, signal: this.signal };
    return this.transport.request('GET', path`/v1/runs/${this.runId}`, options);
  }
}
