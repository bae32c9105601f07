import type { Me } from '@bx/contract';
import { AppShell, Burger, Container, Group } from '@mantine/core';
import { useIdle, useMediaQuery } from '@mantine/hooks';
import { focusManager } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Navigate, Outlet, ScrollRestoration, useLocation } from 'react-router';
import { MeContext, useWhoIsSignedIn } from '../sign-in/me.js';
import { Problem, Starting } from '../ui/states.js';
import { AccountMenu } from './account-menu.js';
import { Brand } from './brand.js';
import { Navigation } from './navigation.js';
import { Preferences } from './preferences.js';
import classes from './shell.module.css';

const IDLE_MS = 5 * 60_000;

/** Everything behind the sign-in. */
export function Shell(): ReactNode {
  const { data: me, error, refetch } = useWhoIsSignedIn();
  const { pathname, search } = useLocation();
  const [firstKeyId, setFirstKeyId] = useState<string>();
  if (me && !firstKeyId) setFirstKeyId(me.keyId);

  // Another tab has signed in as someone else, who must not see what this one has loaded.
  const isSomeoneElse = Boolean(me && firstKeyId && me.keyId !== firstKeyId);
  useEffect(() => {
    if (isSomeoneElse) location.reload();
  }, [isSomeoneElse]);

  if (me === null) {
    return <Navigate replace to={`/sign-in?${new URLSearchParams({ next: pathname + search })}`} />;
  }
  if (me && !isSomeoneElse) return <Frame me={me} />;
  if (!error) return <Starting />;
  return (
    <Container component="main" size="xs" py="xl">
      <Problem error={error} retry={refetch} />
    </Container>
  );
}

function Frame({ me }: { me: Me }): ReactNode {
  const { t } = useTranslation();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const isNarrow = useMediaQuery('(max-width: 47.99em)');
  const main = useRef<HTMLElement>(null);
  const { pathname } = useLocation();
  const shownPath = useRef(pathname);

  // A new page starts at its content, for the keyboard and for screen readers.
  useEffect(() => {
    if (shownPath.current !== pathname) main.current?.focus({ preventScroll: true });
    shownPath.current = pathname;
  }, [pathname]);

  // Polling would keep an unattended screen signed in for ever.
  const isIdle = useIdle(IDLE_MS, { initialState: false });
  useEffect(() => focusManager.setFocused(isIdle ? false : undefined), [isIdle]);

  return (
    <MeContext value={me}>
      <AppShell
        header={{ height: 52 }}
        navbar={{ width: 216, breakpoint: 'sm', collapsed: { mobile: !isMenuOpen } }}
        padding={{ base: 'sm', sm: 'xl' }}
        withBorder={false}
      >
        <AppShell.Header className={classes.header}>
          <a className={classes.skip} href="#content">
            {t('shell.skip')}
          </a>
          <Group gap="sm" wrap="nowrap">
            <Burger
              hiddenFrom="sm"
              size="sm"
              color="white"
              opened={isMenuOpen}
              aria-label={t('shell.menu')}
              aria-expanded={isMenuOpen}
              onClick={() => setMenuOpen(!isMenuOpen)}
            />
            <Brand />
            <span className={classes.tenant}>{me.tenant}</span>
          </Group>
          <Group gap={4} wrap="nowrap">
            <Preferences />
            <AccountMenu />
          </Group>
        </AppShell.Header>
        <AppShell.Navbar className={classes.navbar} inert={isNarrow && !isMenuOpen}>
          <Navigation onChoose={() => setMenuOpen(false)} />
        </AppShell.Navbar>
        <AppShell.Main id="content" ref={main} tabIndex={-1}>
          <Container size={1400} p={0}>
            <Outlet />
          </Container>
        </AppShell.Main>
      </AppShell>
      <ScrollRestoration />
    </MeContext>
  );
}
