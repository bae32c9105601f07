import * as approvals from './texts/approvals.js';
import * as audit from './texts/audit.js';
import * as catalog from './texts/catalog.js';
import * as cells from './texts/cells.js';
import * as common from './texts/common.js';
import * as errors from './texts/errors.js';
import * as keys from './texts/keys.js';
import * as overview from './texts/overview.js';
import * as playground from './texts/playground.js';
import * as runs from './texts/runs.js';
import * as shell from './texts/shell.js';
import * as signIn from './texts/sign-in.js';
import type { Translation } from './translation.js';

export const en = {
  ...approvals.en,
  ...audit.en,
  ...catalog.en,
  ...cells.en,
  ...common.en,
  ...errors.en,
  ...keys.en,
  ...overview.en,
  ...playground.en,
  ...runs.en,
  ...shell.en,
  ...signIn.en,
};

export const zh: Translation<typeof en> = {
  ...approvals.zh,
  ...audit.zh,
  ...catalog.zh,
  ...cells.zh,
  ...common.zh,
  ...errors.zh,
  ...keys.zh,
  ...overview.zh,
  ...playground.zh,
  ...runs.zh,
  ...shell.zh,
  ...signIn.zh,
};
