import * as api from '@bx/contract';
import { ReceiptService } from '@bx/operations';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class ReceiptsController {
  constructor(private readonly receipts: ReceiptService) {}

  @Endpoint({
    route: 'GET /v1/runs/:id/receipt',
    summary: 'Export an ended run as a signed bundle that `bx replay` can run again',
    returns: api.receiptSchema,
  })
  getReceipt(@Input() { caller, id }: Request): Promise<api.Receipt> {
    return this.receipts.export(caller, id);
  }
}
