import { Controller } from '@nestjs/common';
import { CONTROLLERS } from './features.js';
import { Endpoint } from './http/endpoint.js';
import { openApiDocument } from './http/openapi-document.js';

@Controller()
export class OpenApiController {
  private document: object | undefined;

  @Endpoint({
    route: 'GET /openapi.json',
    summary: 'This API',
    isPublic: true,
    returns: 'application/json',
  })
  getOpenApi(): object {
    return (this.document ??= openApiDocument(CONTROLLERS));
  }
}
