/**
 * Who may use each route. route-walk.spec.ts fails for a route that has no line here.
 *
 * `owner` made everything that the walk names. `colleague` has the same role, and `guest` has none.
 * `stranger` is an admin of another tenant, with the same subject as `owner`.
 */
export const CALLERS = [
  'owner',
  'colleague',
  'guest',
  'approver',
  'auditor',
  'admin',
  'stranger',
] as const;
export type Who = (typeof CALLERS)[number];

export interface Access {
  /** Anyone else must get 403 or 404. */
  allows: readonly Who[] | 'public';
  /** `$runs` and the like stand for the walk's things, as a path parameter after `/runs/` does. */
  body?: object;
  /** It can give out a session's content, and so must withhold that from a viewer without clearance. */
  gated?: true;
  /** What those who are allowed get, if it is not a success. */
  status?: number;
  /** It uses up what it names. So it goes last, in this order, and only for the first it allows. */
  spends?: true;
}

const PUBLIC: Access = { allows: 'public' };
const READERS = ['owner', 'approver', 'auditor', 'admin'] as const;
const STOPPERS = ['owner', 'admin'] as const;
const DECIDERS = ['approver', 'admin'] as const;
const AUDITORS = ['auditor', 'admin'] as const;
const USERS = ['owner', 'colleague', ...AUDITORS] as const;

/** These name nothing, so the stranger is served too, from their own tenant. */
const ANY_KEY: Access = { allows: CALLERS };
const ANY_AUDITOR: Access = { allows: [...AUDITORS, 'stranger'] };
const ANY_ADMIN: Access = { allows: ['admin', 'stranger'] };

export const ROUTE_ACCESS: Record<string, Access> = {
  'GET /healthz': PUBLIC,
  'GET /readyz': PUBLIC,
  'GET /metrics': PUBLIC,
  'GET /openapi.json': PUBLIC,
  'GET /console': PUBLIC,
  'GET /console/*': PUBLIC,
  'GET /v1/tenants/:tenant/jwks.json': PUBLIC,
  'GET /v1/auth/methods': PUBLIC,
  'POST /v1/auth/key': PUBLIC,
  'GET /v1/auth/link': PUBLIC,
  'GET /v1/auth/oidc/start': PUBLIC,
  'GET /v1/auth/oidc/callback': PUBLIC,
  'GET /console/connect/:id': PUBLIC,
  'GET /v1/grants/callback/:connector': PUBLIC,
  'GET /v1/grants': ANY_KEY,
  'DELETE /v1/grants/:id': { allows: STOPPERS, spends: true },
  'POST /v1/auth/links': ANY_KEY,
  'POST /v1/auth/sign-out': ANY_KEY,
  'GET /v1/me': ANY_KEY,

  'POST /mcp': { ...ANY_KEY, body: { jsonrpc: '2.0', id: 1, method: 'tools/list' } },
  'GET /mcp': PUBLIC,
  'DELETE /mcp': PUBLIC,
  'GET /.well-known/oauth-protected-resource': PUBLIC,
  'GET /.well-known/oauth-protected-resource/mcp': PUBLIC,

  'GET /v1/agents': ANY_KEY,
  'GET /v1/catalog': ANY_KEY,
  'GET /v1/catalog/stubs': ANY_KEY,
  'GET /v1/catalog/:name': { allows: USERS },
  'GET /v1/roles': ANY_AUDITOR,
  'GET /v1/access': ANY_AUDITOR,
  'GET /v1/access/operations': ANY_AUDITOR,
  'GET /v1/connectors': ANY_AUDITOR,
  'GET /v1/connectors/:name/health': { allows: AUDITORS },

  'GET /v1/runs': { ...ANY_KEY, gated: true },
  'POST /v1/runs': {
    allows: ['owner'],
    body: { agent: 'buyer', goal: 'Go on', sessionId: '$sessions' },
  },
  'GET /v1/runs/:id': { allows: READERS, gated: true },
  'GET /v1/runs/:id/events': { allows: READERS, gated: true },
  'GET /v1/runs/:id/receipt': { allows: AUDITORS, gated: true },
  'POST /v1/runs/:id/undo': { allows: STOPPERS, body: {} },
  'POST /v1/runs/:id/cancel': { allows: STOPPERS, gated: true },

  'GET /v1/sessions': ANY_KEY,
  'POST /v1/sessions': { ...ANY_KEY, body: { agent: 'buyer' } },
  'GET /v1/sessions/:id': { allows: READERS },
  'POST /v1/sessions/:id/fork': { allows: ['owner'], body: {} },
  'POST /v1/sessions/:id/cells': { allows: ['owner'], body: { code: '1' } },
  'GET /v1/sessions/:id/cells': { allows: READERS, gated: true },
  'GET /v1/sessions/:id/files': { allows: READERS, gated: true },
  'PUT /v1/sessions/:id/files/:name': { allows: ['owner'], body: {} },

  'GET /v1/cells/:id': { allows: READERS, gated: true },
  'GET /v1/cells/:id/events': { allows: READERS, gated: true },
  'GET /v1/cells/:id/calls': { allows: READERS },
  'POST /v1/cells/:id/undo': { allows: STOPPERS, body: {} },
  'POST /v1/cells/:id/cancel': { allows: STOPPERS, gated: true },
  'GET /v1/artifacts/:id': { allows: READERS, gated: true },

  'GET /v1/requests': ANY_KEY,
  'GET /v1/approvals': { ...ANY_KEY, gated: true },
  'GET /v1/approvals/:id': { allows: READERS, gated: true },
  // The walk's request is not of a write in doubt, which only those who may decide are told.
  'POST /v1/approvals/:id/settlement': {
    allows: DECIDERS,
    body: { outcome: 'happened' },
    status: 400,
  },

  'GET /v1/scripts': { ...ANY_KEY, gated: true },
  'POST /v1/scripts': { allows: STOPPERS, body: { name: '$scripts', runId: '$runs' }, gated: true },
  'GET /v1/scripts/:name': { allows: USERS, gated: true },
  'GET /v1/scripts/:name/versions': { allows: USERS, gated: true },
  'POST /v1/scripts/:name/runs': { allows: USERS, body: {}, gated: true },

  'GET /v1/schedules': { ...ANY_KEY, gated: true },
  'POST /v1/schedules': {
    allows: ['owner', 'colleague'],
    body: { script: '$scripts', cron: '0 0 29 2 *', timezone: 'UTC' },
  },
  'GET /v1/schedules/:id': { allows: ['owner', ...AUDITORS], gated: true },
  'GET /v1/schedules/:id/history': { allows: ['owner', ...AUDITORS] },
  'POST /v1/schedules/:id/pause': { allows: STOPPERS, gated: true },
  'POST /v1/schedules/:id/resume': { allows: STOPPERS, gated: true },

  'GET /v1/audit': { ...ANY_AUDITOR, gated: true },
  'GET /v1/audit/:seq': { ...ANY_AUDITOR, gated: true },
  'GET /v1/audit/export': { ...ANY_AUDITOR, gated: true },
  'GET /v1/records/:businessId/story': { ...ANY_AUDITOR, gated: true },
  'GET /v1/audit/verify': ANY_AUDITOR,
  'GET /v1/audit/checkpoint': ANY_AUDITOR,
  'GET /v1/audit/keys': ANY_KEY,
  'GET /v1/overview': ANY_AUDITOR,
  'GET /v1/workers': ANY_AUDITOR,

  'GET /v1/keys': ANY_ADMIN,
  'POST /v1/keys': { ...ANY_ADMIN, body: { subject: 'new', roles: [] } },
  'POST /v1/keys/:id/reinstate': { allows: ['admin'], status: 409 },

  'POST /v1/approvals/:id/decision': { allows: DECIDERS, body: { approve: false }, spends: true },
  'POST /v1/requests/:id/answer': { allows: ['owner'], body: { result: 'Yes' }, spends: true },
  'POST /v1/connectors/:name/disable': { allows: ['admin'], body: {}, spends: true },
  'POST /v1/connectors/:name/enable': { allows: ['admin'], body: {}, spends: true },
  'DELETE /v1/keys/:id': { allows: ['admin'], spends: true },
  'POST /v1/schedules/:id/run': { allows: STOPPERS, spends: true },
  'DELETE /v1/schedules/:id': { allows: STOPPERS, spends: true },
  'DELETE /v1/scripts/:name': { allows: STOPPERS, spends: true },
  'DELETE /v1/sessions/:id': { allows: STOPPERS, spends: true },
  'POST /v1/runs/:id/erase': { allows: ['admin'], spends: true },
};
