import * as api from '@bx/contract';
import { KeyService } from '@bx/governance';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class KeysController {
  constructor(private readonly keys: KeyService) {}

  @Endpoint({
    route: 'POST /v1/keys',
    summary: 'Create an API key; its secret is shown once',
    body: api.newKeySchema,
    returns: api.keySchema,
    status: 201,
  })
  createKey(@Input() { caller, body, once }: Request<api.NewKey>): Promise<api.Key> {
    return this.keys.create(caller, body, once);
  }

  @Endpoint({
    route: 'GET /v1/keys',
    summary: "List the tenant's keys",
    query: api.listQuerySchema,
    returns: api.listOf(api.keySchema),
  })
  listKeys(@Input() { caller, query }: Request<never, api.ListQuery>): Promise<api.List<api.Key>> {
    return this.keys.list(caller, query);
  }

  @Endpoint({
    route: 'DELETE /v1/keys/:id',
    summary: 'Revoke a key for good, or shut a person out',
  })
  revokeKey(@Input() { caller, id }: Request): Promise<void> {
    return this.keys.revoke(caller, id);
  }

  @Endpoint({
    route: 'POST /v1/keys/:id/reinstate',
    summary: 'Let a person who was shut out sign in again',
    returns: api.keySchema,
  })
  reinstatePerson(@Input() { caller, id }: Request): Promise<api.Key> {
    return this.keys.reinstate(caller, id);
  }
}
