import * as api from '@bx/api';
import { AgentDirectory } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class CatalogController {
  constructor(private readonly agents: AgentDirectory) {}

  @Endpoint({
    route: 'GET /v1/catalog',
    summary: 'List the operations that the caller may use',
    query: api.catalogQuerySchema,
    returns: api.listOf(api.catalogItemSchema),
  })
  listCatalog(
    @Input() { caller, query }: Request<never, api.CatalogQuery>,
  ): Promise<api.List<api.CatalogItem>> {
    return this.agents.catalog(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/agents',
    summary: "List the tenant's agents",
    query: api.listQuerySchema,
    returns: api.listOf(api.agentSchema),
  })
  listAgents(@Input() { caller, query }: Request<never, api.ListQuery>): api.List<api.Agent> {
    return this.agents.list(caller, query);
  }
}
