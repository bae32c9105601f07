import { RunService, RunStarter } from '@bx/agent';
import * as api from '@bx/contract';
import { ScriptService, SessionService } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

const params = z.object({ name: api.scriptNameSchema });
type Named<Body = never, Query = never> = Request<Body, Query, z.infer<typeof params>>;

@Controller()
export class ScriptsController {
  constructor(
    private readonly scripts: ScriptService,
    private readonly starter: RunStarter,
    private readonly runs: RunService,
    private readonly sessions: SessionService,
  ) {}

  @Endpoint({
    route: 'POST /v1/scripts',
    summary: 'Save a successful run, or some code, as the next version of a script',
    body: api.newScriptSchema,
    returns: api.scriptSchema,
    status: 201,
  })
  saveScript(@Input() { caller, body, once }: Request<api.CheckedNewScript>): Promise<api.Script> {
    return this.scripts.save(caller, body, once);
  }

  @Endpoint({
    route: 'GET /v1/scripts',
    summary: 'List the latest version of each script that the caller may use or audit',
    query: api.listQuerySchema,
    returns: api.listOf(api.scriptSummarySchema),
  })
  listScripts(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.ScriptSummary>> {
    return this.scripts.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/scripts/:name',
    summary: 'Read a script and its code',
    params,
    query: api.scriptQuerySchema,
    returns: api.scriptSchema,
  })
  getScript(@Input() request: Named<never, api.ScriptQuery>): Promise<api.Script> {
    return this.scripts.get(request.caller, request.params.name, request.query.version);
  }

  @Endpoint({
    route: 'GET /v1/scripts/:name/versions',
    summary: "List a script's versions, newest first",
    params,
    query: api.listQuerySchema,
    returns: api.listOf(api.scriptSummarySchema),
  })
  listScriptVersions(
    @Input() request: Named<never, api.ListQuery>,
  ): Promise<api.List<api.ScriptSummary>> {
    return this.scripts.list(request.caller, request.query, request.params.name);
  }

  @Endpoint({
    route: 'POST /v1/scripts/:name/runs',
    addsWork: true,
    summary: "Run a script with the caller's rights, and no model",
    params,
    query: api.waitQuerySchema,
    body: api.newScriptRunSchema,
    returns: api.runSchema,
    status: 201,
  })
  async runScript(@Input() request: Named<api.NewScriptRun, api.WaitQuery>): Promise<api.Run> {
    const { caller, body, query, once, signal } = request;
    const actor = await this.sessions.actorOf(caller, body);
    const script = await this.scripts.getToRun(actor, request.params.name, body.version);
    const id = await this.starter.startScript(caller, script, body, once);
    return query.wait ? this.runs.wait(caller, id, signal) : this.runs.get(caller, id);
  }

  @Endpoint({
    route: 'DELETE /v1/scripts/:name',
    summary: 'Delete all versions of a script',
    params,
  })
  deleteScript(@Input() request: Named): Promise<void> {
    return this.scripts.remove(request.caller, request.params.name);
  }
}
