import * as api from '@bx/contract';
import { FileService } from '@bx/sessions';
import { Controller } from '@nestjs/common';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request } from '../http/input.decorator.js';
import type { RawBody } from '../http/request-body.js';

@Controller()
export class FilesController {
  constructor(private readonly files: FileService) {}

  @Endpoint({
    route: 'PUT /v1/sessions/:id/files/:name',
    summary: 'Give a session a file, which its code finds at inputs/NAME',
    params: z.object({ name: api.fileNameSchema }),
    rawBody: { maxBytes: api.MAX_FILE_BYTES },
    returns: api.sessionFileSchema,
  })
  async putFile(
    @Input() { caller, id, params, body }: Request<RawBody, never, { name: string }>,
  ): Promise<api.SessionFile> {
    return this.files.put(caller, id, params.name, await body.read());
  }

  @Endpoint({
    route: 'GET /v1/sessions/:id/files',
    summary: "List a session's uploaded files",
    query: api.listQuerySchema,
    returns: api.listOf(api.sessionFileSchema),
  })
  listFiles(
    @Input() { caller, id, query }: Request<never, api.ListQuery>,
  ): Promise<api.List<api.SessionFile>> {
    return this.files.list(caller, id, query);
  }
}
