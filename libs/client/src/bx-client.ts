import { approvals } from './areas/approvals.js';
import { audit } from './areas/audit.js';
import { catalog } from './areas/catalog.js';
import { cells } from './areas/cells.js';
import { files } from './areas/files.js';
import { keys } from './areas/keys.js';
import { runs } from './areas/runs.js';
import { sessions } from './areas/sessions.js';
import { Transport } from './transport.js';

const METHODS = {
  ...approvals,
  ...audit,
  ...catalog,
  ...cells,
  ...files,
  ...keys,
  ...runs,
  ...sessions,
};

class Client extends Transport {}
Object.assign(Client.prototype, METHODS);

/** The HTTP API, typed, for Node and browsers: a transport with the methods of every area. */
export type BxClient = Transport & typeof METHODS;

export const BxClient = Client as new (
  ...settings: ConstructorParameters<typeof Transport>
) => BxClient;
