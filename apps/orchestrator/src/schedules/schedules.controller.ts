import { RunService, ScheduleService } from '@bx/agent';
import * as api from '@bx/contract';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class SchedulesController {
  constructor(
    private readonly schedules: ScheduleService,
    private readonly runs: RunService,
  ) {}

  @Endpoint({
    route: 'POST /v1/schedules',
    summary: "Run a script or a goal by the clock, with the caller's rights",
    body: api.newScheduleSchema,
    returns: api.scheduleSchema,
    status: 201,
  })
  createSchedule(@Input() { caller, body, once }: Request<api.NewSchedule>): Promise<api.Schedule> {
    return this.schedules.create(caller, body, once);
  }

  @Endpoint({
    route: 'GET /v1/schedules',
    summary: 'List schedules, newest first',
    query: api.scheduleQuerySchema,
    returns: api.listOf(api.scheduleSchema),
  })
  listSchedules(
    @Input() { caller, query }: Request<never, api.ScheduleQuery>,
  ): Promise<api.List<api.Schedule>> {
    return this.schedules.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/schedules/:id',
    summary: 'Read a schedule',
    returns: api.scheduleSchema,
  })
  getSchedule(@Input() { caller, id }: Request): Promise<api.Schedule> {
    return this.schedules.get(caller, id);
  }

  @Endpoint({
    route: 'GET /v1/schedules/:id/history',
    summary: "List what became of a schedule's ticks, newest first",
    query: api.listQuerySchema,
    returns: api.listOf(api.tickSchema),
  })
  listScheduleHistory(
    @Input() { caller, id, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.Tick>> {
    return this.schedules.history(caller, id, query);
  }

  @Endpoint({
    route: 'POST /v1/schedules/:id/pause',
    summary: 'Stop a schedule from starting runs',
    returns: api.scheduleSchema,
  })
  pauseSchedule(@Input() { caller, id }: Request): Promise<api.Schedule> {
    return this.schedules.pause(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/schedules/:id/resume',
    summary: 'Go on from the next tick',
    returns: api.scheduleSchema,
  })
  resumeSchedule(@Input() { caller, id }: Request): Promise<api.Schedule> {
    return this.schedules.resume(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/schedules/:id/run',
    summary: "Start a schedule's run now, with its owner's rights",
    query: api.waitQuerySchema,
    returns: api.runSchema,
    status: 201,
  })
  async runSchedule(@Input() request: Request<never, api.WaitQuery>): Promise<api.Run> {
    const { caller, query, once, signal } = request;
    const id = await this.schedules.runNow(caller, request.id, once);
    return query.wait ? this.runs.wait(caller, id, signal) : this.runs.get(caller, id);
  }

  @Endpoint({
    route: 'DELETE /v1/schedules/:id',
    summary: 'Delete a schedule and its history. Its runs stay',
  })
  deleteSchedule(@Input() { caller, id }: Request): Promise<void> {
    return this.schedules.remove(caller, id);
  }
}
