import type { Withheld } from '@bx/contract';
import { Alert } from '@mantine/core';
import { IconEyeOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { en } from '../locale/texts.js';

interface Props {
  withheld?: Withheld;
  what: keyof typeof en.withheld.what;
  radius?: number;
}

/** Says what the viewer's own masks or row rules keep from them, and why. */
export function WithheldNote({ withheld, what, radius }: Props): ReactNode {
  const { t } = useTranslation();
  if (!withheld) return null;
  const { code, fields } = withheld;
  return (
    <Alert role="note" radius={radius} icon={<IconEyeOff />} title={t(`withheld.what.${what}`)}>
      {t(`withheld.why.${code}`, { fields: fields.join(', ') })}
    </Alert>
  );
}
