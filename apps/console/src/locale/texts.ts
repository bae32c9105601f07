import * as access from './texts/access.js';
import * as approvals from './texts/approvals.js';
import * as audit from './texts/audit.js';
import * as catalog from './texts/catalog.js';
import * as cells from './texts/cells.js';
import * as common from './texts/common.js';
import * as connectors from './texts/connectors.js';
import * as errors from './texts/errors.js';
import * as keys from './texts/keys.js';
import * as overview from './texts/overview.js';
import * as playground from './texts/playground.js';
import * as runs from './texts/runs.js';
import * as schedules from './texts/schedules.js';
import * as scripts from './texts/scripts.js';
import * as sessions from './texts/sessions.js';
import * as shell from './texts/shell.js';
import * as signIn from './texts/sign-in.js';
import * as story from './texts/story.js';
import * as undo from './texts/undo.js';
import type { Translation } from './translation.js';

export const en = {
  ...access.en,
  ...approvals.en,
  ...audit.en,
  ...catalog.en,
  ...cells.en,
  ...common.en,
  ...connectors.en,
  ...errors.en,
  ...keys.en,
  ...overview.en,
  ...playground.en,
  ...runs.en,
  ...schedules.en,
  ...scripts.en,
  ...sessions.en,
  ...shell.en,
  ...signIn.en,
  ...story.en,
  ...undo.en,
};

export const zh: Translation<typeof en> = {
  ...access.zh,
  ...approvals.zh,
  ...audit.zh,
  ...catalog.zh,
  ...cells.zh,
  ...common.zh,
  ...connectors.zh,
  ...errors.zh,
  ...keys.zh,
  ...overview.zh,
  ...playground.zh,
  ...runs.zh,
  ...schedules.zh,
  ...scripts.zh,
  ...sessions.zh,
  ...shell.zh,
  ...signIn.zh,
  ...story.zh,
  ...undo.zh,
};
