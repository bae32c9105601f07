import { approvals } from './areas/approvals.js';
import { audit } from './areas/audit.js';
import { catalog } from './areas/catalog.js';
import { cells } from './areas/cells.js';
import { connectors } from './areas/connectors.js';
import { files } from './areas/files.js';
import { grants } from './areas/grants.js';
import { keys } from './areas/keys.js';
import { overview } from './areas/overview.js';
import { requests } from './areas/requests.js';
import { runs } from './areas/runs.js';
import { schedules } from './areas/schedules.js';
import { scripts } from './areas/scripts.js';
import { sessions } from './areas/sessions.js';
import { signIn } from './areas/sign-in.js';
import { Transport } from './transport.js';

const METHODS = {
  ...approvals,
  ...audit,
  ...catalog,
  ...cells,
  ...connectors,
  ...files,
  ...grants,
  ...keys,
  ...overview,
  ...requests,
  ...runs,
  ...schedules,
  ...scripts,
  ...sessions,
  ...signIn,
};

class Client extends Transport {}
Object.assign(Client.prototype, METHODS);

/** The HTTP API, typed, for Node and browsers: a transport with the methods of every area. */
export type BxClient = Transport & typeof METHODS;

export const BxClient = Client as new (
  ...settings: ConstructorParameters<typeof Transport>
) => BxClient;
