import { authSettings } from './connector-auth.schema.js';
import { protectionSettings } from './connector-protection.schema.js';
import { z } from 'zod';
import { openApiSettings } from './openapi.schema.js';
import { catalogSettings } from './overrides.schema.js';
import { httpUrl, whole } from './scalars.schema.js';

export const odataConnector = z.strictObject({
  kind: z.literal('odata'),
  odata: httpUrl.describe(
    'The root of an OData v2 or v4 service. A query such as `?sap-client=100` goes with every request',
  ),
  pageSize: whole(0, 100_000)
    .default(5000)
    .describe('The `$top` of each request for a list. With 0 the service alone decides'),
  ...catalogSettings,
  ...authSettings,
  ...protectionSettings,
  volatile: openApiSettings.volatile,
});
export type ODataConnectorConfig = z.infer<typeof odataConnector>;
