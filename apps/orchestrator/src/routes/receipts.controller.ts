import { Platform } from '@bx/audit';
import * as api from '@bx/contract';
import { exportReceipt } from '@bx/operations';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class ReceiptsController {
  constructor(private readonly platform: Platform) {}

  @Endpoint({
    route: 'GET /v1/runs/:id/receipt',
    summary: 'Export an ended run as a signed bundle that `bx replay` can run again',
    returns: api.receiptSchema,
  })
  getReceipt(@Input() { caller, id }: Request): Promise<api.Receipt> {
    return exportReceipt(this.platform, caller, id);
  }
}
