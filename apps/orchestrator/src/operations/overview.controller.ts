import * as api from '@bx/contract';
import { requireAuditor } from '@bx/governance';
import { listWorkers, readOverview } from '@bx/operations';
import { Database } from '@bx/runtime';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class OverviewController {
  constructor(private readonly db: Database) {}

  @Endpoint({
    route: 'GET /v1/overview',
    summary: "Count the tenant's runs, repairs, tokens and denials over time, and its queue now",
    query: api.overviewQuerySchema,
    returns: api.overviewSchema,
  })
  getOverview(
    @Input() { caller, query }: Request<never, api.OverviewQuery>,
  ): Promise<api.Overview> {
    requireAuditor(caller);
    return readOverview(this.db.tenant(caller.tenant), query);
  }

  @Endpoint({
    route: 'GET /v1/workers',
    summary: 'List the live workers, with their isolation',
    query: api.listQuerySchema,
    returns: api.listOf(api.workerSchema),
  })
  async listWorkers(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.Worker>> {
    requireAuditor(caller);
    return api.pageOf(await listWorkers(this.db.tenant(caller.tenant)), query);
  }
}
