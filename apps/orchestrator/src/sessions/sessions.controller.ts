import * as api from '@bx/contract';
import { SessionService } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class SessionsController {
  constructor(private readonly sessions: SessionService) {}

  @Endpoint({
    route: 'POST /v1/sessions',
    summary: 'Start a session',
    body: api.newSessionSchema,
    returns: api.sessionSchema,
    status: 201,
  })
  async createSession(
    @Input() { caller, body, once }: Request<api.NewSession>,
  ): Promise<api.Session> {
    return this.sessions.create(await this.sessions.actorOf(caller, body), body, once);
  }

  @Endpoint({
    route: 'GET /v1/sessions',
    summary: 'List sessions, newest first',
    query: api.sessionQuerySchema,
    returns: api.listOf(api.sessionSchema),
  })
  listSessions(
    @Input() { caller, query }: Request<never, api.SessionQuery>,
  ): Promise<api.List<api.Session>> {
    return this.sessions.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/sessions/:id',
    summary: 'Read a session',
    returns: api.sessionSchema,
  })
  getSession(@Input() { caller, id }: Request): Promise<api.Session> {
    return this.sessions.get(caller, id);
  }

  @Endpoint({ route: 'DELETE /v1/sessions/:id', summary: 'End a session, and stop its work' })
  endSession(@Input() { caller, id }: Request): Promise<void> {
    return this.sessions.end(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/sessions/:id/fork',
    summary: "Start a session with another's variables and files",
    body: api.forkSchema,
    returns: api.sessionSchema,
    status: 201,
  })
  forkSession(
    @Input() { caller, id, body, once }: Request<{ cellId?: string }>,
  ): Promise<api.Session> {
    return this.sessions.fork(caller, id, body.cellId, once);
  }
}
