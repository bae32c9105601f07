import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Prose } from './text.js';

/** The server's own account of a failure. It is in English, so other readers find it folded away. */
export function ServerWords({ children }: { children: string }): ReactNode {
  const { t, i18n } = useTranslation();
  if (i18n.language === 'en') return <Prose>{children}</Prose>;
  return (
    <details>
      <Text component="summary" size="xs" py={4} style={{ cursor: 'pointer' }}>
        {t('form.serverWords')}
      </Text>
      <div lang="en">
        <Prose>{children}</Prose>
      </div>
    </details>
  );
}
