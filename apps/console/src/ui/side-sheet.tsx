import { Drawer, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useFocusRestored } from './use-focus-restored.js';

interface Props {
  title: ReactNode;
  onClose: () => void;
  children: ReactNode;
}

/** The details of one row, over its list. Open for as long as it is rendered. */
export function SideSheet({ title, onClose, children }: Props): ReactNode {
  const { t } = useTranslation();
  useFocusRestored();
  return (
    <Drawer.Root opened position="right" size={640} onClose={onClose}>
      <Drawer.Overlay backgroundOpacity={0.35} />
      <Drawer.Content>
        <Drawer.Header role="none">
          <Drawer.Title>{title}</Drawer.Title>
          <Drawer.CloseButton aria-label={t('common.close')} />
        </Drawer.Header>
        <Drawer.Body>
          <Stack gap="lg">{children}</Stack>
        </Drawer.Body>
      </Drawer.Content>
    </Drawer.Root>
  );
}

export function SheetSection({ title, children }: Omit<Props, 'onClose'>): ReactNode {
  return (
    <Stack gap="xs">
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}
