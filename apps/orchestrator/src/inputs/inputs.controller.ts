import * as api from '@bx/contract';
import { CellService, InputService } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

@Controller()
export class InputsController {
  constructor(
    private readonly inputs: InputService,
    private readonly cells: CellService,
  ) {}

  @Endpoint({
    route: 'GET /v1/requests',
    summary: 'List the open questions of your own runs and cells, oldest first',
    query: api.listQuerySchema,
    returns: api.listOf(api.inputRequestSchema),
  })
  listRequests(
    @Input() { caller, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.InputRequest>> {
    return this.cells.listRequests(caller, query);
  }

  @Endpoint({
    route: 'POST /v1/requests/:id/answer',
    summary: 'Answer a tool call or a question of your own run or cell',
    body: api.newAnswerSchema,
    returns: api.answeredSchema,
  })
  answerRequest(@Input() request: Request<api.NewAnswer>): Promise<api.Answered> {
    const { caller, id, body, once } = request;
    return this.inputs.answer(caller, id, body, once);
  }
}
