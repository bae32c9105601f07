import * as api from '@bx/contract';
import { ConnectorService } from '@bx/operations';
import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';
import { Input, PublicInput, type PublicRequest, type Request } from '../http/input.decorator.js';

type SwitchRequest = Request<api.ConnectorSwitch, never, { name: string }>;

const switchSpec = {
  params: z.object({ name: z.string() }),
  body: api.connectorSwitchSchema,
  returns: api.connectorSchema,
};

@Controller()
export class ConnectorsController {
  constructor(private readonly connectors: ConnectorService) {}

  @Endpoint({
    route: 'GET /v1/connectors',
    summary: "List the tenant's connectors, and whether each is on",
    query: api.listQuerySchema,
    returns: api.listOf(api.connectorSchema),
  })
  listConnectors(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.Connector>> {
    return this.connectors.list(caller, query);
  }

  @Endpoint({
    route: 'GET /v1/connectors/:name/health',
    summary: "Say how a connector's system has answered lately, and list its last errors",
    params: switchSpec.params,
    returns: api.connectorHealthSchema,
  })
  getConnectorHealth(
    @Input() { caller, params }: Request<never, never, { name: string }>,
  ): Promise<api.ConnectorHealth> {
    return this.connectors.health(caller, params.name);
  }

  @Endpoint({
    route: 'POST /v1/connectors/:name/disable',
    summary: 'Turn a connector off at once, on every proxy',
    ...switchSpec,
  })
  disableConnector(@Input() { caller, params, body }: SwitchRequest): Promise<api.Connector> {
    return this.connectors.disable(caller, params.name, body.reason);
  }

  @Endpoint({
    route: 'POST /v1/connectors/:name/enable',
    summary: 'Turn a connector on again',
    ...switchSpec,
  })
  enableConnector(@Input() { caller, params, body }: SwitchRequest): Promise<api.Connector> {
    return this.connectors.enable(caller, params.name, body.reason);
  }

  @Endpoint({
    route: 'GET /v1/tenants/:tenant/jwks.json',
    summary: "The public key of the JWTs that the tenant's connectors sign",
    isPublic: true,
    params: z.object({ tenant: z.string() }),
    returns: api.jwksSchema,
  })
  getJwks(@PublicInput() { params }: PublicRequest<never, never, { tenant: string }>): api.Jwks {
    return this.connectors.jwks(params.tenant);
  }
}
