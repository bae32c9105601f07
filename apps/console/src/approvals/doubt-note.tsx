import type { Doubt } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { revealHidden } from '../ui/reveal-hidden.js';
import classes from './change-list.module.css';

/** Where a value that nothing vouches for came from. An outsider may have written any of it, so it is set apart. */
export function DoubtNote({ doubt: { argument, value, origin } }: { doubt: Doubt }): ReactNode {
  const { t } = useTranslation();
  const { kind, operation, record, field, file, excerpt } = origin;
  const place = [operation, record, field, file].filter(Boolean).join(' › ');
  return (
    <div className={classes.remark} data-tone="odd">
      <b>{t('changes.doubt.title')}</b> <code>{revealHidden(argument)}</code> ={' '}
      <bdi>{revealHidden(value)}</bdi>
      <div>{t(`changes.doubt.${kind}`)}</div>
      {place && (
        <div>
          {t(kind === 'unseen' ? 'changes.doubt.firstRead' : 'changes.doubt.source')}{' '}
          <code>{revealHidden(place)}</code>
        </div>
      )}
      {excerpt && (
        <blockquote dir="auto">
          {revealHidden(excerpt.before)}
          <mark>{revealHidden(excerpt.match)}</mark>
          {revealHidden(excerpt.after)}
        </blockquote>
      )}
    </div>
  );
}
