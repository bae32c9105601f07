import * as api from '@bx/contract';
import { CellService, UndoService } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';

const UNDO = {
  query: api.waitQuerySchema,
  body: api.undoSchema,
  returns: api.cellSchema,
  status: 201,
};

@Controller()
export class UndoController {
  constructor(
    private readonly undos: UndoService,
    private readonly cells: CellService,
  ) {}

  @Endpoint({ route: 'POST /v1/cells/:id/undo', summary: "Take back a cell's writes", ...UNDO })
  undoCell(@Input() request: Request<object, api.WaitQuery>): Promise<api.Cell> {
    return this.undo('cell', request);
  }

  @Endpoint({ route: 'POST /v1/runs/:id/undo', summary: "Take back a run's writes", ...UNDO })
  undoRun(@Input() request: Request<object, api.WaitQuery>): Promise<api.Cell> {
    return this.undo('run', request);
  }

  private async undo(
    kind: 'cell' | 'run',
    { caller, id, query, once, signal }: Request<object, api.WaitQuery>,
  ): Promise<api.Cell> {
    const cellId = await this.undos.start(caller, { kind, id }, once);
    return query.wait ? this.cells.wait(caller, cellId, signal) : this.cells.get(caller, cellId);
  }
}
