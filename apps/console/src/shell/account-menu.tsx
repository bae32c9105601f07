import { Avatar, Menu, Text, UnstyledButton } from '@mantine/core';
import { IconLogout, IconUser } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useMe } from '../sign-in/me.js';
import { PROVIDER_SIGN_OUT } from '../sign-in/sign-in-page.js';
import { Dialog } from '../ui/dialog.js';
import { Problem } from '../ui/states.js';
import classes from './shell.module.css';

export function AccountMenu(): ReactNode {
  const { t } = useTranslation();
  const { subject, roles } = useMe();
  const signOut = useMutation({
    mutationFn: () => client.signOut(),
    onSuccess({ providerUrl }) {
      sessionStorage.clear();
      if (providerUrl) sessionStorage.setItem(PROVIDER_SIGN_OUT, providerUrl);
      // A fresh page holds nothing of what this person saw.
      location.assign('/console/sign-in');
    },
  });

  return (
    <>
      <Menu position="bottom-end" shadow="md" width={240} withinPortal={false}>
        <Menu.Target>
          <UnstyledButton className={classes.control} aria-label={t('shell.account', { subject })}>
            <Avatar size={26} variant="filled" color="blue" aria-hidden>
              <IconUser size={15} />
            </Avatar>
            <Text span visibleFrom="sm" maw={220} truncate>
              {subject}
            </Text>
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{t('shell.roles', { roles: roles.join(', ') })}</Menu.Label>
          <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut.mutate()}>
            {t('shell.signOut')}
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {signOut.error && (
        <Dialog title={t('shell.stillSignedIn')} onClose={signOut.reset}>
          <Problem error={signOut.error} retry={signOut.mutate} />
        </Dialog>
      )}
    </>
  );
}
