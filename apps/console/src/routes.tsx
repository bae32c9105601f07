import type { ComponentType } from 'react';
import { createBrowserRouter, type RouteObject } from 'react-router';
import { Crashed, Home, NotFound, Requires } from './shell/fallback-pages.js';
import { Shell } from './shell/shell.js';
import { SignInPage } from './sign-in/sign-in-page.js';
import { Starting } from './ui/states.js';

/** Each page is fetched when first opened, so an approver's phone never loads the charts. */
function page(path: string, load: () => Promise<{ default: ComponentType }>): RouteObject {
  return { path, lazy: async () => ({ Component: (await load()).default }) };
}

const PAGES = [
  { index: true, Component: Home },

  page('runs', () => import('./runs/runs-page.js')),
  page('runs/:id', () => import('./runs/run-page.js')),
  page('cells/:id', () => import('./cells/cell-page.js')),
  page('undo/:id', () => import('./undo/undo-page.js')),
  page('sessions', () => import('./sessions/sessions-page.js')),
  page('sessions/:id', () => import('./sessions/session-page.js')),
  page('scripts', () => import('./scripts/scripts-page.js')),
  page('scripts/:name', () => import('./scripts/script-page.js')),
  page('schedules', () => import('./schedules/schedules-page.js')),
  page('schedules/:id', () => import('./schedules/schedule-page.js')),
  page('approvals', () => import('./approvals/inbox-page.js')),
  page('approvals/:id', () => import('./approvals/approval-page.js')),
  page('playground', () => import('./playground/playground-page.js')),
  page('catalog', () => import('./catalog/catalog-page.js')),
  page('connectors', () => import('./connectors/connectors-page.js')),
  {
    element: <Requires right="audit" />,
    children: [
      page('overview', () => import('./overview/overview-page.js')),
      page('audit', () => import('./audit/audit-page.js')),
      page('story', () => import('./story/story-page.js')),
      page('access', () => import('./access/access-page.js')),
    ],
  },
  {
    element: <Requires right="administer" />,
    children: [page('keys', () => import('./keys/keys-page.js'))],
  },
  { path: '*', Component: NotFound },
];

export const router = createBrowserRouter(
  [
    {
      ErrorBoundary: Crashed,
      HydrateFallback: Starting,
      children: [
        { path: 'sign-in', Component: SignInPage },
        { Component: Shell, children: [{ ErrorBoundary: Crashed, children: PAGES }] },
      ],
    },
  ],
  { basename: '/console' },
);
