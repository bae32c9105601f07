import * as api from '@bx/contract';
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
    return this.agents.catalog.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/catalog/stubs',
    summary: 'Get Python and TypeScript declarations of the operations that the caller may use',
    query: api.catalogViewSchema,
    returns: api.stubsSchema,
  })
  getStubs(@Input() { caller, query }: Request<never, api.CatalogView>): Promise<api.Stubs> {
    return this.agents.catalog.stubs(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/catalog/:name',
    summary: 'Describe an operation, and explain what the caller may do with it and see of it',
    params: api.operationParamsSchema,
    query: api.catalogViewSchema,
    returns: api.catalogEntrySchema,
  })
  getCatalogEntry(
    @Input() { caller, params, query }: Request<never, api.CatalogView, { name: string }>,
  ): Promise<api.CatalogEntry> {
    return this.agents.catalog.entry(caller, params.name, query);
  }

  @Endpoint({
    route: 'GET /v1/roles',
    summary: "List the tenant's own roles, for admins and auditors",
    query: api.listQuerySchema,
    returns: api.listOf(api.roleSchema),
  })
  listRoles(@Input() { caller, query }: Request<never, api.ListQuery>): api.List<api.Role> {
    return this.agents.catalog.roles(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/access',
    summary: 'Say what some roles may use and see, for admins and auditors',
    query: api.catalogViewSchema,
    returns: api.accessSchema,
  })
  getAccess(@Input() { caller, query }: Request<never, api.CatalogView>): Promise<api.Access> {
    return this.agents.catalog.access(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/access/operations',
    summary: 'List the operations of some roles, each with the masks and rules that apply to it',
    query: api.operationAccessQuerySchema,
    returns: api.listOf(api.operationAccessSchema),
  })
  listOperationAccess(
    @Input() { caller, query }: Request<never, api.OperationAccessQuery>,
  ): Promise<api.List<api.OperationAccess>> {
    return this.agents.catalog.operationAccess(caller, query);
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
