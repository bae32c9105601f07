import * as api from '@bx/contract';
import { ErasureService } from '@bx/operations';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class ErasureController {
  constructor(private readonly erasure: ErasureService) {}

  @Endpoint({
    route: 'POST /v1/runs/:id/erase',
    summary: "Erase a run's content for good, and end its session and forks",
    query: api.waitQuerySchema,
    returns: api.erasureSchema,
  })
  eraseRun(@Input() { caller, id, query }: Request<never, api.WaitQuery>): Promise<api.Erasure> {
    return this.erasure.eraseRun(caller, id, query.wait);
  }
}
