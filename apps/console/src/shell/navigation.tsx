import type { Me } from '@bx/contract';
import {
  type Icon,
  IconActivity,
  IconBook2,
  IconCalendarTime,
  IconChecklist,
  IconKey,
  IconLayoutDashboard,
  IconPlugConnected,
  IconRoute,
  IconScript,
  IconShieldCheck,
  IconStack2,
  IconTerminal2,
  IconUserShield,
} from '@tabler/icons-react';
import { Fragment, type ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { NavLink } from 'react-router';
import { WaitingCount } from '../approvals/waiting-count.js';
import type { en } from '../locale/texts.js';
import { useMe } from '../sign-in/me.js';
import classes from './shell.module.css';

type Texts = typeof en;
/** A page's address is also where its texts are. */
type Titled = {
  [Key in keyof Texts]: Texts[Key] extends { title: string } ? Key : never;
}[keyof Texts];

interface Destination {
  page: Titled;
  icon: Icon;
  needs?: keyof Me['can'];
}

const GROUPS: { name: 'work' | 'govern' | 'systems'; pages: Destination[] }[] = [
  {
    name: 'work',
    pages: [
      { page: 'overview', icon: IconLayoutDashboard, needs: 'audit' },
      { page: 'playground', icon: IconTerminal2 },
      { page: 'runs', icon: IconActivity },
      { page: 'sessions', icon: IconStack2 },
      { page: 'scripts', icon: IconScript },
      { page: 'schedules', icon: IconCalendarTime },
    ],
  },
  {
    name: 'govern',
    pages: [
      { page: 'approvals', icon: IconChecklist },
      { page: 'audit', icon: IconShieldCheck, needs: 'audit' },
      { page: 'story', icon: IconRoute, needs: 'audit' },
      { page: 'access', icon: IconUserShield, needs: 'audit' },
      { page: 'keys', icon: IconKey, needs: 'administer' },
    ],
  },
  {
    name: 'systems',
    pages: [
      { page: 'catalog', icon: IconBook2 },
      { page: 'connectors', icon: IconPlugConnected },
    ],
  },
];

export function Navigation({ onChoose }: { onChoose: () => void }): ReactNode {
  const { t } = useTranslation();
  const { can } = useMe();

  return GROUPS.map(({ name, pages }) => (
    <Fragment key={name}>
      <div className={classes.group}>{t(`shell.${name}`)}</div>
      {pages
        .filter(({ needs }) => !needs || can[needs])
        .map(({ page, icon: Picture }) => (
          <NavLink key={page} to={`/${page}`} className={classes.link} onClick={onChoose}>
            <Picture size={18} stroke={1.7} />
            {t(`${page}.title`)}
            {page === 'approvals' && <WaitingCount />}
          </NavLink>
        ))}
    </Fragment>
  ));
}
