import { BxError } from '@bx/contract';
import { LiveConfig } from '@bx/runtime';
import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Endpoint } from '../http/endpoint.js';
import {
  METADATA_PATH,
  metadataFor,
  type ResourceMetadata,
  resourceMetadataSchema,
} from './protected-resource.js';

const METADATA = {
  summary: 'Where MCP clients sign in',
  isPublic: true,
  isUnlisted: true,
  returns: resourceMetadataSchema,
};

@Controller()
export class DiscoveryController {
  constructor(private readonly config: LiveConfig) {}

  @Endpoint({ route: `GET ${METADATA_PATH}/mcp`, ...METADATA })
  describeMcp(@Req() request: FastifyRequest): ResourceMetadata {
    const metadata = metadataFor(this.config.current, request);
    if (metadata) return metadata;
    const message = 'Add ?tenant= with a tenant whose signIn.oidc has mcpUrl or audience.';
    throw new BxError('not_found', message);
  }

  /** Some clients look only here. */
  @Endpoint({ route: `GET ${METADATA_PATH}`, ...METADATA })
  describeHost(@Req() request: FastifyRequest): ResourceMetadata {
    return this.describeMcp(request);
  }
}
