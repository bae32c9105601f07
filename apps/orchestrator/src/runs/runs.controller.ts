import { RunService, RunStarter } from '@bx/agent';
import * as api from '@bx/contract';
import { Controller, Headers, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Endpoint } from '../http/endpoint.js';
import { lastSeenOf, sendEvents } from '../http/event-stream.js';
import { Input, type Request } from '../http/input.decorator.js';

/** What the column holds. */
const MAX_EVENT_SEQ = 2 ** 31 - 1;

@Controller()
export class RunsController {
  constructor(
    private readonly starter: RunStarter,
    private readonly runs: RunService,
  ) {}

  @Endpoint({
    route: 'POST /v1/runs',
    addsWork: true,
    summary: 'Give an agent a goal',
    query: api.waitQuerySchema,
    body: api.newRunSchema,
    returns: api.runSchema,
    status: 201,
  })
  async createRun(@Input() request: Request<api.NewRun, api.WaitQuery>): Promise<api.Run> {
    const { caller, body, query, once, signal } = request;
    const id = await this.starter.start(caller, body, once);
    return query.wait ? this.runs.wait(caller, id, signal) : this.runs.get(caller, id);
  }

  @Endpoint({
    route: 'GET /v1/runs',
    summary: 'List runs, newest first',
    query: api.runQuerySchema,
    returns: api.listOf(api.runSummarySchema),
  })
  listRuns(
    @Input() { caller, query }: Request<never, api.RunQuery>,
  ): Promise<api.List<api.RunSummary>> {
    return this.runs.list(caller, query);
  }

  @Endpoint({ route: 'GET /v1/runs/:id', summary: 'Read a run', returns: api.runSchema })
  getRun(@Input() { caller, id }: Request): Promise<api.Run> {
    return this.runs.get(caller, id);
  }

  @Endpoint({
    route: 'GET /v1/runs/:id/events',
    summary: "Follow a run's events; resume with Last-Event-ID",
    returns: 'text/event-stream',
  })
  async streamRunEvents(
    @Input() { caller, id, signal }: Request,
    @Res() reply: FastifyReply,
    @Headers('last-event-id') lastEventId = '',
  ): Promise<void> {
    const lastSeen = Math.min(lastSeenOf(lastEventId), MAX_EVENT_SEQ);
    await this.runs.find(caller, id);
    await sendEvents(reply, this.runs.events(caller, id, lastSeen, signal), signal);
  }

  @Endpoint({
    route: 'POST /v1/runs/:id/cancel',
    summary: 'Stop a run and its running cell',
    query: api.waitQuerySchema,
    returns: api.runSchema,
  })
  async cancelRun(
    @Input() { caller, id, query, signal }: Request<never, api.WaitQuery>,
  ): Promise<api.Run> {
    await this.runs.cancel(caller, id);
    return query.wait
      ? this.runs.wait(caller, id, signal, { throughPeople: true })
      : this.runs.get(caller, id);
  }
}
