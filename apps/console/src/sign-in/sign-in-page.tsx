import type { SignInError } from '@bx/contract';
import {
  Alert,
  Anchor,
  Button,
  Divider,
  Group,
  PasswordInput,
  Stack,
  Text,
  Title,
} from '@mantine/core';
import { IconBuildingBank } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { hasCode } from '../api/queries.js';
import { useUrlState } from '../api/use-url-state.js';
import { Brand } from '../shell/brand.js';
import { Preferences } from '../shell/preferences.js';
import { Loaded, Problem } from '../ui/states.js';
import { useCheckedForm } from '../ui/use-checked-form.js';
import classes from './sign-in-page.module.css';

/** In the tab's storage, from a sign-out to this page: where the provider signs out too. */
export const PROVIDER_SIGN_OUT = 'bx-provider-sign-out';

export function SignInPage(): ReactNode {
  const { t } = useTranslation();
  const [{ next = '/', error }] = useUrlState(['next', 'error']);
  const [providerSignOut] = useState(() => sessionStorage.getItem(PROVIDER_SIGN_OUT));
  const reasons: Record<SignInError, string> = t('signIn.errors', { returnObjects: true });
  const reason = Object.entries(reasons).find(([code]) => code === error)?.[1];

  // Whatever the address says, a sign-in leads only to a page of the console.
  const returnTo = `/console${/^\/[!-~]{0,1400}$/.test(next) && !next.includes('..') ? next : '/'}`;

  useEffect(() => {
    document.title = `${t('signIn.title')} · bx`;
    sessionStorage.removeItem(PROVIDER_SIGN_OUT);
  }, [t]);

  return (
    <div className={classes.page}>
      <header>
        <Brand />
        <Group gap={4}>
          <Preferences />
        </Group>
      </header>
      <main>
        <Stack gap="lg">
          <Stack gap={6}>
            <Title>{t('signIn.title')}</Title>
            <Text c="dimmed">{t('signIn.lead')}</Text>
          </Stack>
          {error && <Alert color="red">{reason ?? reasons.sign_in_refused}</Alert>}
          {providerSignOut && (
            <Alert title={t('signIn.signedOut')}>
              <Anchor href={providerSignOut} underline="always">
                {t('signIn.providerSignOut')}
              </Anchor>
            </Alert>
          )}
          <Providers returnTo={returnTo} />
          <KeyForm returnTo={returnTo} />
        </Stack>
      </main>
    </div>
  );
}

function Providers({ returnTo }: { returnTo: string }): ReactNode {
  const { t } = useTranslation();
  const providers = useQuery({
    queryKey: ['sign-in-methods'],
    queryFn: async () => (await client.signInMethods()).providers,
  });

  return (
    <Loaded query={providers} empty={null}>
      {(all) => (
        <Stack gap="sm">
          {all.map(({ tenant, label, startUrl }) => (
            <Button
              key={tenant}
              component="a"
              href={`${startUrl}&${new URLSearchParams({ returnTo })}`}
              leftSection={<IconBuildingBank size={18} />}
              h={40}
            >
              {t('signIn.withProvider', { label })}
            </Button>
          ))}
          <Divider mt="xs" label={t('signIn.or')} />
        </Stack>
      )}
    </Loaded>
  );
}

function KeyForm({ returnTo }: { returnTo: string }): ReactNode {
  const { t } = useTranslation();
  const [key, setKey] = useState('');
  const signIn = useMutation({
    mutationFn: () => client.signIn(key),
    // A fresh page holds neither the key nor what an earlier person saw.
    onSuccess: () => location.replace(returnTo),
  });
  const form = useCheckedForm(signIn.mutate);
  const isWrongKey = hasCode(signIn.error, 'unauthorized');

  return (
    <form {...form.props}>
      <Stack gap="sm">
        <PasswordInput
          label={t('signIn.key')}
          required
          withAsterisk={false}
          autoComplete="off"
          value={key}
          error={isWrongKey && t('signIn.wrongKey')}
          errorProps={{ role: 'alert' }}
          visibilityToggleButtonProps={{ 'aria-label': t('signIn.showKey') }}
          onChange={({ target }) => setKey(target.value)}
        />
        <Problem error={form.error ?? (!isWrongKey && signIn.error)} />
        <Button
          type="submit"
          variant="default"
          h={40}
          loading={signIn.isPending || signIn.isSuccess}
        >
          {t('signIn.withKey')}
        </Button>
      </Stack>
    </form>
  );
}
